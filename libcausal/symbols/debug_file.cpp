#include "libcausal/symbols/debug_file.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <boost/crc.hpp>
#include <sstream>
#include <utility>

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

}  // namespace

bool has_debug_sections(const ElfFile& file) {
  return file.section(".debug_line") != nullptr || file.section(".zdebug_line") != nullptr;
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const std::filesystem::path& path,
                                         const std::filesystem::path& debug_root) {
  std::string folders = ":.debug:" + debug_root.string();
  char* search_path = folders.data();
  const Dwfl_Callbacks callbacks{.find_debuginfo = search_and_keep, .debuginfo_path = &search_path};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&callbacks), dwfl_end);
  const int copy = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  Dwfl_Module* const module = dwfl_report_elf(session.get(), "", path.c_str(), copy, 0, true);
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

std::string identify_build(const ElfFile& file) {
  if (std::string id = file.build_id(); !id.empty()) return id;
  std::ostringstream text;
  for (const ElfFile::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    text << std::hex << checksum_of(file, segment.offset, segment.size) << segment.size;
  }
  return text.str();
}

}  // namespace causal::symbols
