#include "libcausal/runtime/loading/deep_binding.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <string_view>

#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

const link_map* last_of_start;

const link_map* module_around(const void* address) {
  dl_find_object object;
  return _dl_find_object(const_cast<void*>(address), &object) == 0 ? object.dlfo_link_map : nullptr;
}

/// A module's dynamic section.
class Linkage {
 public:
  explicit Linkage(const link_map& module)
      : module_(module), symbols_(table<Elf64_Sym>(DT_SYMTAB)), names_(table<char>(DT_STRTAB)) {}

  [[nodiscard]] std::span<const Elf64_Rela> relocations(int tag, int size_tag) const {
    return {table<Elf64_Rela>(tag), value(size_tag) / sizeof(Elf64_Rela)};
  }

  /// Empty unless the symbol is an import.
  [[nodiscard]] std::string_view import_name(std::size_t index) const {
    return symbols_[index].st_shndx == SHN_UNDEF ? names_ + symbols_[index].st_name : "";
  }

  /// 0 if the module does not define the name.
  [[nodiscard]] std::uintptr_t definition_of(std::string_view name) const {
    if (const auto* const hashes = table<std::uint32_t>(DT_GNU_HASH)) return look_up(hashes, name);
    const auto* const old_hashes = table<std::uint32_t>(DT_HASH);
    for (std::uint32_t index = 0; old_hashes != nullptr && index < old_hashes[1]; ++index) {
      if (const std::uintptr_t address = address_if_named(index, name)) return address;
    }
    return 0;
  }

 private:
  [[nodiscard]] std::uintptr_t value(int wanted) const {
    for (const auto* tag = module_.l_ld; tag != nullptr && tag->d_tag != DT_NULL; ++tag) {
      if (tag->d_tag == wanted) return tag->d_un.d_val;
    }
    return 0;
  }

  template <class Entry>
  [[nodiscard]] const Entry* table(int tag) const {
    const std::uintptr_t address = value(tag);
    // The loader cannot relocate a section that is read-only.
    return reinterpret_cast<const Entry*>(address != 0 && address < module_.l_addr ? address + module_.l_addr
                                                                                   : address);
  }

  [[nodiscard]] std::uintptr_t address_if_named(std::uint32_t index, std::string_view name) const {
    const Elf64_Sym& symbol = symbols_[index];
    return symbol.st_shndx != SHN_UNDEF && name == names_ + symbol.st_name ? module_.l_addr + symbol.st_value : 0;
  }

  /// After four counts come a filter of 64-bit words, the buckets, and a hash for each symbol, odd at a chain's end.
  [[nodiscard]] std::uintptr_t look_up(const std::uint32_t* hashes, std::string_view name) const {
    const std::uint32_t bucket_count = hashes[0];
    const std::uint32_t first_symbol = hashes[1];
    const std::uint32_t* const buckets = hashes + 4 + 2 * std::size_t{hashes[2]};
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) hash = hash * 33 + letter;
    for (std::uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count]; index != 0; ++index) {
      const std::uint32_t link = buckets[bucket_count + index - first_symbol];
      const std::uintptr_t address = (link | 1) == (hash | 1) ? address_if_named(index, name) : 0;
      if (address != 0 || (link & 1) != 0) return address;
    }
    return 0;
  }

  const link_map& module_;
  const Elf64_Sym* symbols_;
  const char* names_;
};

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
