#pragma once

#include <elf.h>
#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace causal::runtime {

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

}  // namespace causal::runtime
