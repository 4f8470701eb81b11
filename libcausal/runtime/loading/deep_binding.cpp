#include "libcausal/runtime/loading/deep_binding.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <string_view>

#include "libcausal/runtime/loading/linkage.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

const link_map* last_of_start;

const link_map* module_around(const void* address) {
  dl_find_object object;
  return _dl_find_object(const_cast<void*>(address), &object) == 0 ? object.dlfo_link_map : nullptr;
}

/// Then the order of the search decides only between libc and us, and nothing else is taken from the module.
bool only_libc_defines(std::string_view name, const link_map* own, const link_map* libc) {
  const link_map* const kernel_code = module_around(reinterpret_cast<void*>(getauxval(AT_SYSINFO_EHDR)));
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (module == own || module == kernel_code) continue;
    if ((Linkage(*module).definition_of(name) != 0) != (module == libc)) return false;
  }
  return true;
}

std::span<const Elf64_Phdr> segments_of(const dl_find_object& object) {
  const auto* const start = static_cast<const char*>(object.dlfo_map_start);
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(start);
  const bool are_mapped = __builtin_memcmp(start, ELFMAG, SELFMAG) == 0 &&
                          header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) <= process.page_size;
  if (!are_mapped) return {};
  return {reinterpret_cast<const Elf64_Phdr*>(start + header.e_phoff), header.e_phnum};
}

void write_slot(const dl_find_object& object, std::uintptr_t* slot, std::uintptr_t value) {
  const auto page_of = [](std::uintptr_t address) { return address & ~(process.page_size - 1); };
  const auto address = reinterpret_cast<std::uintptr_t>(slot);
  bool is_data = false;
  bool is_protected = false;
  for (const Elf64_Phdr& segment : segments_of(object)) {
    const std::uintptr_t begin = object.dlfo_link_map->l_addr + segment.p_vaddr;
    if (address - begin >= segment.p_memsz) continue;
    if (segment.p_type == PT_LOAD) is_data = segment.p_flags == (PF_R | PF_W);
    // The loader protects whole pages only.
    if (segment.p_type == PT_GNU_RELRO) is_protected = address < page_of(begin + segment.p_memsz);
  }
  const auto protect = [&](int access) {
    return kernel(SYS_mprotect, page_of(address), process.page_size, access) == 0;
  };
  if (!is_data || (is_protected && !protect(PROT_READ | PROT_WRITE))) return;
  *slot = value;
  if (is_protected) protect(PROT_READ);
}

bool is_function_slot(const Elf64_Rela& relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
#if defined(__x86_64__)
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#else
  return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#endif
}

bool was_loaded_later(const link_map* module) {
  while (module != nullptr && module->l_prev != last_of_start) module = module->l_prev;
  return module != nullptr;
}

}  // namespace

void note_modules_of_start() {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) last_of_start = module;
}

void rebind_module_at(void* address) {
  dl_find_object object;
  if (last_of_start == nullptr || _dl_find_object(address, &object) != 0 || !was_loaded_later(object.dlfo_link_map))
    return;
  const link_map* const own = module_around(&process);
  const link_map* const libc = module_around(reinterpret_cast<void*>(libc_clock_gettime));
  const Linkage wrappers(*own);
  const Linkage module(*object.dlfo_link_map);
  for (const auto relocations : {module.relocations(DT_JMPREL, DT_PLTRELSZ), module.relocations(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& relocation : relocations) {
      if (!is_function_slot(relocation)) continue;
      const std::string_view name = module.import_name(ELF64_R_SYM(relocation.r_info));
      const std::uintptr_t wrapper = wrappers.definition_of(name);
      if (wrapper == 0) continue;
      auto* const slot = reinterpret_cast<std::uintptr_t*>(object.dlfo_link_map->l_addr + relocation.r_offset);
      // A slot that is bound lazily points into its own module until the first call.
      const link_map* const target = module_around(reinterpret_cast<void*>(*slot));
      if ((target == libc || target == object.dlfo_link_map) && only_libc_defines(name, own, libc))
        write_slot(object, slot, wrapper);
    }
  }
}

}  // namespace causal::runtime
