#include "libcausal/symbols/debug_file.h"

#include <elf.h>

#include <boost/crc.hpp>
#include <sstream>

#include "libcausal/symbols/byte_reader.h"

namespace causal {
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

}  // namespace

bool has_debug_sections(const ElfFile& file) {
  return file.section(".debug_line") != nullptr || file.section(".zdebug_line") != nullptr;
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const std::filesystem::path& path,
                                         const std::filesystem::path& debug_root) {
  std::vector<std::filesystem::path> candidates;
  const std::string id = file.build_id();
  if (id.size() > 2) candidates.push_back(debug_root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));

  const std::string link = file.read_section(".gnu_debuglink");
  ByteReader reader(link);
  const std::string_view name = reader.c_string();
  reader.take(-(name.size() + 1) % 4);
  const auto checksum = reader.read<std::uint32_t>();
  std::error_code ignored;
  const std::filesystem::path real_path = std::filesystem::weakly_canonical(path, ignored);
  const std::filesystem::path folder = real_path.parent_path();
  if (!name.empty()) {
    for (const auto& place : {folder, folder / ".debug", debug_root / folder.relative_path()}) {
      candidates.push_back(place / name);
    }
  }
  if (!id.empty()) candidates.emplace_back(real_path.string() + ".debug");

  for (const std::filesystem::path& candidate : candidates) {
    std::unique_ptr<ElfFile> debug = candidate == real_path ? nullptr : ElfFile::open(candidate);
    if (debug == nullptr) continue;
    if (id.empty() ? checksum_of(*debug, 0, debug->size()) == checksum : debug->build_id() == id) return debug;
  }
  return nullptr;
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

}  // namespace causal
