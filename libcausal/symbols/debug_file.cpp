#include "libcausal/symbols/debug_file.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <lzma.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>
#include <boost/crc.hpp>
#include <sstream>
#include <utility>

#include "libcausal/symbols/byte_reader.h"

namespace causal::symbols {
namespace {

std::uint32_t checksum_of(const ElfFile& file, std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t kPiece = 1 << 20;
  boost::crc_32_type checksum;
  for (std::uint64_t done = 0; done < std::min(size, file.size()); done += kPiece) {
    const std::string piece = file.read(offset + done, std::min(kPiece, size - done));
    checksum.process_bytes(piece.data(), piece.size());
  }
  return checksum.checksum();
}

struct Search {
  bool was_made = false;
  std::unique_ptr<ElfFile> found;
};

int search_and_keep(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* path,
                    const char* link, GElf_Word checksum, char** found_name) {
  const int found = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found_name);
  // A second search is for the file that dwz has split off the first.
  auto& search = *static_cast<Search*>(*data);
  if (!std::exchange(search.was_made, true)) search.found = ElfFile::adopt(fcntl(found, F_DUPFD_CLOEXEC, 0));
  return found;
}

using Session = std::unique_ptr<Dwfl, decltype(&dwfl_end)>;

/// Calls `ask` with a session of libdw that looks beside the file and in `debug_folder`.
template <class Ask>
std::unique_ptr<ElfFile> in_session(const std::string& debug_folder, Ask ask) {
  std::string folders = ":.debug:" + debug_folder;
  char* search_path = folders.data();
  const Dwfl_Callbacks callbacks{.find_debuginfo = search_and_keep, .debuginfo_path = &search_path};
  return ask(Session(dwfl_begin(&callbacks), dwfl_end).get());
}

std::unique_ptr<ElfFile> search_by_file(Dwfl* session, const ElfFile& file, const std::string& path) {
  const int copy = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  Dwfl_Module* const module = dwfl_report_elf(session, "", path.c_str(), copy, 0, true);
  if (module == nullptr) {
    close(copy);
    return nullptr;
  }
  Search search;
  void** data = nullptr;
  dwfl_module_info(module, &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  *data = &search;
  // Asking for DWARF would inflate all of it, and asking for symbols is enough where the file has none of its own.
  dwfl_module_getsymtab(module);
  if (Dwarf_Addr bias = 0; !search.was_made) dwfl_module_getdwarf(module, &bias);
  return std::move(search.found);
}

std::unique_ptr<ElfFile> search_by_id(Dwfl* session, const std::string& id) {
  Dwfl_Module* const module = dwfl_report_module(session, "", 0, 1);
  const auto* const bytes = reinterpret_cast<const unsigned char*>(id.data());
  if (dwfl_module_report_build_id(module, bytes, id.size(), 0) != 0) return nullptr;
  char* name = nullptr;
  const int found = dwfl_standard_find_debuginfo(module, nullptr, "", 0, nullptr, nullptr, 0, &name);
  std::free(name);
  return ElfFile::adopt(found);
}

/// `perf record` and `perf buildid-cache` keep files there, and the user may have nothing else left of a build.
std::unique_ptr<ElfFile> search_perf_cache(const std::string& id) {
  const char* const home = std::getenv("HOME");
  if (home == nullptr || id.empty()) return nullptr;
  const std::string folder = std::string(home) + "/.debug/.build-id/" + id.substr(0, 2) + '/' + id.substr(2);
  for (const char* name : {"/debug", "/elf"}) {
    auto found = ElfFile::open(folder + name);
    if (found != nullptr && found->build_id() == id && found->section(".symtab") != nullptr) return found;
  }
  return nullptr;
}

std::vector<std::string> roots_of(const DebugFolders& folders) {
  if (folders.root.empty()) return {""};
  return {folders.root, ""};
}

struct SupplementLink {
  std::string path;
  std::string id;
};

/// GNU's form or that of DWARF 5, in which the supplement has such a section too, with the same id.
SupplementLink read_supplement_link(const ElfFile& file) {
  const bool is_standard = file.section(".debug_sup") != nullptr;
  const std::string bytes = file.read_section(is_standard ? ".debug_sup" : ".gnu_debugaltlink");
  ByteReader reader(bytes);
  if (is_standard) reader.take(3);  // The version, and which of the two files this is.
  const std::string path(reader.c_string());
  return {path, std::string(reader.take(is_standard ? reader.uleb128() : reader.remaining()))};
}

}  // namespace

bool has_debug_sections(const ElfFile& file) {
  return file.section(".debug_line") != nullptr || file.section(".zdebug_line") != nullptr;
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const std::filesystem::path& path,
                                         const DebugFolders& folders) {
  for (const std::string& root : roots_of(folders)) {
    const auto ask = [&](Dwfl* session) { return search_by_file(session, file, root + path.string()); };
    if (auto found = in_session(root + folders.debug, ask)) return found;
  }
  return search_perf_cache(file.build_id());
}

std::unique_ptr<ElfFile> find_supplement(const ElfFile& file, const DebugFolders& folders) {
  const SupplementLink link = read_supplement_link(file);
  if (link.id.empty()) return nullptr;
  std::error_code ignored;
  const auto own_path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file.descriptor()), ignored);
  const std::filesystem::path folder = own_path.parent_path();
  for (const std::string& root : roots_of(folders)) {
    for (const auto& path : {folder / link.path, folder / std::filesystem::path(link.path).filename()}) {
      auto found = ElfFile::open(root + path.string());
      if (found == nullptr) continue;
      if (found->build_id() == boost::algorithm::hex_lower(link.id) || read_supplement_link(*found).id == link.id)
        return found;
    }
    const auto ask = [&](Dwfl* session) { return search_by_id(session, link.id); };
    if (auto found = in_session(root + folders.debug, ask)) return found;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> unpack_symbol_file(const ElfFile& file) {
  constexpr std::size_t kMostBytes = 256 << 20;
  const std::string packed = file.read_section(".gnu_debugdata");
  lzma_stream stream = LZMA_STREAM_INIT;
  if (packed.empty() || lzma_stream_decoder(&stream, kMostBytes, 0) != LZMA_OK) return nullptr;
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::string bytes;
  lzma_ret result = LZMA_OK;
  while (result == LZMA_OK && stream.total_out < kMostBytes) {
    bytes.resize(std::min(kMostBytes, 2 * stream.total_out + packed.size()));
    stream.next_out = reinterpret_cast<std::uint8_t*>(bytes.data()) + stream.total_out;
    stream.avail_out = bytes.size() - stream.total_out;
    result = lzma_code(&stream, LZMA_FINISH);
  }
  bytes.resize(stream.total_out);
  lzma_end(&stream);
  return result == LZMA_STREAM_END ? ElfFile::of_bytes(bytes) : nullptr;
}

std::string identify_build(const ElfFile& file) {
  if (!file.build_id().empty()) return file.build_id();
  std::ostringstream text;
  for (const ElfFile::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    text << std::hex << checksum_of(file, segment.offset, segment.size) << segment.size;
  }
  return text.str();
}

}  // namespace causal::symbols
