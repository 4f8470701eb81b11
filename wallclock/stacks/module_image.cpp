#include "wallclock/stacks/module_image.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "libcausal/process/process_memory.h"
#include "libcausal/unwind/frame_entry.h"

namespace causal::wallclock {
namespace {

constexpr std::uint64_t kMaxTableBytes = 256 << 20;

std::vector<Elf64_Phdr> read_segments(int tid, std::uint64_t header) {
  Elf64_Ehdr elf{};
  if (!process::read_object(tid, header, elf) || std::memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
      elf.e_ident[EI_CLASS] != ELFCLASS64) {
    return {};
  }
  std::vector<Elf64_Phdr> segments(elf.e_phnum);
  segments.resize(process::read_memory(tid, header + elf.e_phoff, std::as_writable_bytes(std::span(segments))) /
                  sizeof(Elf64_Phdr));
  return segments;
}

/// Where .eh_frame starts, as the first field of .eh_frame_hdr says.
std::uint64_t entries_address(int tid, std::uint64_t bias, std::uint64_t index_address) {
  std::byte start[16]{};
  process::read_memory(tid, bias + index_address, start);
  unwind::Cursor cursor({start, std::end(start), start, index_address}, index_address);
  cursor.byte();
  const std::uint8_t encoding = cursor.byte();
  cursor.fixed<std::uint16_t>();
  return cursor.pointer(encoding);
}

}  // namespace

std::optional<ModuleImage> ModuleImage::load(int tid, std::uint64_t header) {
  const std::vector<Elf64_Phdr> segments = read_segments(tid, header);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first == segments.end()) return std::nullopt;
  ModuleImage image;
  image.header_address_ = first->p_vaddr - first->p_offset;

  const auto index = std::ranges::find(segments, Elf64_Word{PT_GNU_EH_FRAME}, &Elf64_Phdr::p_type);
  if (index == segments.end()) return image;
  const std::uint64_t bias = header - image.header_address_;
  const std::uint64_t entries = entries_address(tid, bias, index->p_vaddr);
  const auto holder = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && entries - segment.p_vaddr < segment.p_filesz;
  });
  if (holder == segments.end()) return image;

  image.index_address_ = index->p_vaddr;
  image.bytes_address_ = std::min(index->p_vaddr, entries);
  const std::uint64_t end = std::max(holder->p_vaddr + holder->p_filesz, index->p_vaddr + index->p_filesz);
  image.bytes_.resize(std::min(end - image.bytes_address_, kMaxTableBytes));
  image.bytes_.resize(process::read_memory(tid, bias + image.bytes_address_, image.bytes_));
  return image;
}

void ModuleImage::build_index(int tid, std::uint64_t header, AddressRange eh_frame) {
  bytes_address_ = eh_frame.begin;
  bytes_.resize(std::min(eh_frame.end - eh_frame.begin, kMaxTableBytes));
  bytes_.resize(process::read_memory(tid, header - header_address_ + bytes_address_, bytes_));
  index_address_ = bytes_address_ + bytes_.size();

  const unwind::Tables entries{bytes_.data(), bytes_.data() + bytes_.size(), nullptr, bytes_address_};
  std::vector<std::array<std::int32_t, 2>> rows;
  for (unwind::Cursor next(entries, bytes_address_); !next.at_end(); unwind::take_record(next)) {
    if (unwind::FrameEntry entry; read_frame_entry(entries, next.address(), entry) && entry.begin < entry.end) {
      rows.push_back({static_cast<std::int32_t>(entry.begin - index_address_),
                      static_cast<std::int32_t>(next.address() - index_address_)});
    }
  }
  std::ranges::sort(rows);
  // Version 1 with the usual encodings, a pointer to .eh_frame that nobody reads, and the count.
  const std::uint32_t start[] = {0x3b031b01, 0, static_cast<std::uint32_t>(rows.size())};
  for (const std::span<const std::byte> part :
       {std::span<const std::byte>(std::as_bytes(std::span(start))), std::as_bytes(std::span(rows))}) {
    bytes_.insert(bytes_.end(), part.begin(), part.end());
  }
}

unwind::Tables ModuleImage::tables() const {
  const std::uint64_t index_offset = index_address_ - bytes_address_;
  if (index_offset >= bytes_.size()) return {};
  return {bytes_.data(), bytes_.data() + bytes_.size(), bytes_.data() + index_offset, bytes_address_};
}

const unwind::Rule& ModuleImage::rule_at(std::uint64_t address) {
  const auto [entry, is_new] = rules_.try_emplace(address);
  if (is_new) entry->second = unwind::find_rule(tables(), address);
  return entry->second;
}

std::optional<AddressRange> ModuleImage::function_around(std::uint64_t address) const {
  std::optional<unwind::FrameEntry> entry(std::in_place);
  if (!find_frame_entry(tables(), address, *entry))
    entry = debug_frames_ ? debug_frames_->entry_at(address) : std::nullopt;
  return entry ? std::optional(AddressRange{entry->begin, entry->end}) : std::nullopt;
}

const unwind::Rule& ModuleImage::debug_rule_at(std::uint64_t address) {
  if (!debug_frames_) debug_frames_.emplace(read_debug_frames_ ? read_debug_frames_() : "");
  const auto [known, is_new] = debug_rules_.try_emplace(address);
  if (!is_new) return known->second;
  if (const std::optional<unwind::FrameEntry> entry = debug_frames_->entry_at(address))
    known->second = rule_in(*entry, address);
  return known->second;
}

}  // namespace causal::wallclock
