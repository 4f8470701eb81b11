#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/symbols/elf_file.h"
#include "libcausal/symbols/range_index.h"

namespace causal::symbols {

/// The extent of each entry of the `.eh_frame` section that is loaded at `address`.
std::vector<AddressRange> parse_unwind_ranges(std::string_view eh_frame, std::uint64_t address);

/// The functions of a file as far as they can be known without DWARF.
class SymbolTable {
 public:
  struct Function {
    std::string symbol;  ///< Empty for one that only has unwind information.
    bool is_stub = false;
    std::string source;  ///< Of a local symbol, as the compiler was given it or shorter.
  };
  using Entry = RangeIndex<Function>::Entry;

  /// `debug_file` may be null.
  SymbolTable(const ElfFile& file, const ElfFile* debug_file);

  /// Of several names for the same code, this gives the one that a programmer would call.
  [[nodiscard]] const Entry* find(std::uint64_t address) const;
  /// Aliases have an entry each.
  [[nodiscard]] const std::vector<Entry>& named() const { return named_.entries(); }
  /// The named entries that start where `entry` does.
  [[nodiscard]] std::span<const Entry> starting_with(const Entry& entry) const;
  /// The function that `part` belongs to, then its cold part if it has one.
  [[nodiscard]] std::vector<AddressRange> parts_of(const Entry& part) const;
  /// Where the first known function after `address` starts; 0 if there is none.
  [[nodiscard]] std::uint64_t next_start(std::uint64_t address) const;

 private:
  /// Where nothing else is known, a symbol with no size reaches to the next function.
  void add_sizeless(std::map<std::uint64_t, Function> sizeless, const ElfFile& file);
  void find_cold_parts();

  struct Parts {
    std::vector<AddressRange> hot;
    std::vector<AddressRange> cold;
  };

  RangeIndex<Function> named_;
  RangeIndex<Function> unnamed_;
  std::map<std::string, Parts, std::less<>> split_;  ///< The functions that have a cold part, by name.
};

}  // namespace causal::symbols
