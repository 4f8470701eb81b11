#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "libcausal/symbols/dwarf_file.h"

namespace causal::symbols {

/// The functions that a file's sources define, with those that were inlined everywhere or folded into others.
class Definitions {
 public:
  /// Stays empty where that would take long: for very large DWARF, and for DWARF that is split into many files.
  explicit Definitions(const DwarfFile& file);

  [[nodiscard]] bool empty() const { return by_name_.empty(); }
  /// `name` is unqualified, as DWARF has it.
  [[nodiscard]] std::span<const Dwarf_Die> named(std::string_view name) const;

 private:
  void add_children(Dwarf_Die scope, int depth);

  std::unordered_map<std::string_view, std::vector<Dwarf_Die>> by_name_;
};

/// The path of the source that defines a function; empty if it is unknown.
std::string defining_source(Dwarf_Die function);
/// Whether no other source can call it by name.
bool is_private(Dwarf_Die function);

}  // namespace causal::symbols
