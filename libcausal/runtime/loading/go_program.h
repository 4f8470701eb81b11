#pragma once

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <cstdint>
#include <span>

/// Every file that is built with cgo exports it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void _cgo_topofstack();

namespace causal::runtime {

/// By what cgo exports, or by the note that holds its build id, if it has one. The profiler watches such a program from
/// outside, where it can unwind it.
inline bool is_go_program() {
  if (dl_find_object object; _dl_find_object(reinterpret_cast<void*>(&_cgo_topofstack), &object) == 0 &&
                             object.dlfo_link_map == _r_debug.r_map) {
    return true;
  }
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
