// Names and code do not pair up: two sources may each have a static `process`, and a linker or compiler may fold
// functions that are alike into one.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "libcausal/symbols/debug_info.h"
#include "libcausal/symbols/symbol_table.h"

namespace causal::symbols {

/// Tells functions of one name apart by their sources. The answers depend on the file alone, not on what was sampled.
class Namesakes {
 public:
  Namesakes(const SymbolTable& symbols, DebugInfo& debug) : symbols_(symbols), debug_(debug) {}

  /// `parser.c:process` for a function that is private to its source and has a namesake in another; else `name`.
  std::string unique_name(const std::string& name, Dwarf_Die function);
  std::string unique_name(const std::string& name, const SymbolTable::Function& function);

 private:
  std::string distinguishing_tail(const std::string& source, Dwarf_Die function);
  bool is_shared_by_symbols(const std::string& name);
  bool is_private_symbol(const SymbolTable::Function& function);

  const SymbolTable& symbols_;
  DebugInfo& debug_;
  std::map<std::pair<std::string, std::string>, std::string> tails_;  ///< By name and source.
  std::optional<std::set<std::string_view>> public_symbols_;
  std::optional<std::map<std::string, std::set<std::string_view>>> sources_of_private_symbols_;
};

struct Folding {
  std::string name;                 ///< Such as `hash_key | hash_value`; empty if the code is that of one function.
  bool is_of_many_sources = false;  ///< Its lines are then those of any one of them.
};

/// The functions that share the code of `symbol`. Other names for one function, such as `__libc_malloc`, do not count.
Folding find_folding(const SymbolTable::Entry& symbol, const SymbolTable& symbols, DebugInfo& debug, bool is_described);

}  // namespace causal::symbols
