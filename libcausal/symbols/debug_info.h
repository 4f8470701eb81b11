#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "libcausal/symbols/debug_unit.h"
#include "libcausal/symbols/definitions.h"

namespace causal::symbols {

/// A file's DWARF. Opening it reads only the root of each unit.
class DebugInfo {
 public:
  DebugInfo() = default;
  /// The files must outlive this, and the supplement may be null. With no DWARF, there are no units.
  DebugInfo(const ElfFile& file, const ElfFile* supplement);

  std::vector<DebugUnit>& units() { return units_; }
  DebugUnit* unit_at(std::uint64_t address);
  const Definitions& definitions();
  /// The qualified name of a function or of an inlined copy of one; empty if it has none.
  const std::string& name_of(Dwarf_Die function);

 private:
  std::string qualified_name(Dwarf_Die entry, int depth);
  std::optional<Dwarf_Die> parent_of(Dwarf_Die entry);

  std::optional<DwarfFile> supplement_;
  DwarfFile file_;
  std::optional<Definitions> definitions_;
  std::vector<DebugUnit> units_;
  RangeIndex<std::size_t> units_by_address_;
  std::unordered_map<const Dwarf_CU*, std::unordered_map<const void*, Dwarf_Die>> parents_by_unit_;
  std::unordered_map<const void*, std::string> names_;
};

/// The mangled name of a function; empty if the compiler gave none.
std::string_view linkage_name(Dwarf_Die function);

}  // namespace causal::symbols
