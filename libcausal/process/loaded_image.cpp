#include "libcausal/process/loaded_image.h"

#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "libcausal/process/process_memory.h"

namespace causal::process {
namespace {

template <class Item>
std::vector<Item> read_items(int tid, std::uint64_t address, std::uint64_t bytes) {
  constexpr std::uint64_t kLargestSegment = 1 << 30;
  std::vector<Item> items(std::min(bytes, kLargestSegment) / sizeof(Item));
  items.resize(read_memory(tid, address, std::as_writable_bytes(std::span(items))) / sizeof(Item));
  return items;
}

/// A failure leaves a damaged file, which its reader must expect anyway.
template <class Item>
void write_items(const Descriptor& file, std::uint64_t offset, const std::vector<Item>& items) {
  [[maybe_unused]] const auto written =
      pwrite(file.get(), items.data(), items.size() * sizeof(Item), static_cast<off_t>(offset));
}

/// glibc has added the load bias to the addresses that it uses.
std::vector<Elf64_Dyn> without_bias(std::vector<Elf64_Dyn> tags, std::uint64_t bias) {
  for (Elf64_Dyn& tag : tags) {
    const bool is_table =
        tag.d_tag == DT_STRTAB || tag.d_tag == DT_SYMTAB || tag.d_tag == DT_HASH || tag.d_tag == DT_GNU_HASH;
    if (is_table && tag.d_un.d_ptr >= bias) tag.d_un.d_ptr -= bias;
  }
  return tags;
}

}  // namespace

Descriptor copy_loaded_image(int tid, std::uint64_t header) {
  Elf64_Ehdr elf{};
  if (!read_object(tid, header, elf) || std::memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
      elf.e_ident[EI_CLASS] != ELFCLASS64)
    return Descriptor();
  const auto segments = read_items<Elf64_Phdr>(tid, header + elf.e_phoff, elf.e_phnum * sizeof(Elf64_Phdr));
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  if (first == segments.end()) return Descriptor();
  const std::uint64_t bias = header - (first->p_vaddr - first->p_offset);

  Descriptor copy(memfd_create("image", MFD_CLOEXEC));
  for (const Elf64_Phdr& segment : segments) {
    const std::uint64_t address = bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0) {
      write_items(copy, segment.p_offset, read_items<std::byte>(tid, address, segment.p_filesz));
    } else if (segment.p_type == PT_DYNAMIC) {
      write_items(copy, segment.p_offset, without_bias(read_items<Elf64_Dyn>(tid, address, segment.p_filesz), bias));
    }
  }
  elf.e_shoff = elf.e_shnum = elf.e_shstrndx = 0;
  write_items(copy, 0, std::vector{elf});
  return copy;
}

}  // namespace causal::process
