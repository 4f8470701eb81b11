#pragma once

#include <link.h>
#include <sys/auxv.h>

#include <cstdint>
#include <span>

namespace causal::runtime {

/// By the note that holds its build id. The profiler watches such a program from outside, where it can unwind it.
inline bool is_go_program() {
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM));
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE || segment.p_align > sizeof(Elf64_Word)) continue;
    const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
    const char* const notes = reinterpret_cast<const char*>(_r_debug.r_map->l_addr + segment.p_vaddr);
    for (std::uint64_t offset = 0; offset + sizeof(Elf64_Nhdr) + sizeof "Go" <= segment.p_filesz;) {
      const auto* const note = reinterpret_cast<const Elf64_Nhdr*>(notes + offset);
      const auto* const owner = reinterpret_cast<const char*>(note + 1);
      if (note->n_namesz >= sizeof "Go" && owner[0] == 'G' && owner[1] == 'o' && owner[2] == '\0') return true;
      offset += sizeof *note + padded(note->n_namesz) + padded(note->n_descsz);
    }
  }
  return false;
}

}  // namespace causal::runtime
