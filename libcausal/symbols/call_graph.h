#pragma once

#include <map>
#include <string>
#include <vector>

#include "libcausal/symbols/symbol_table.h"

namespace causal::symbols {

/// The direct calls to and from the functions of a file that have no names.
class CallGraph {
 public:
  /// `symbols` must outlive this.
  CallGraph(const ElfFile& file, const SymbolTable& symbols);

  /// Such as `under deflate; calls crc32, memcpy`. Empty if no named function is near. `seen_under` stands in for
  /// callers that reach it through a pointer; it may be empty.
  [[nodiscard]] std::string describe(const SymbolTable::Entry& function, const std::string& seen_under) const;

 private:
  using Edges = std::multimap<const SymbolTable::Entry*, const SymbolTable::Entry*>;

  /// The named functions that are reached through nameless ones alone: the nearest, then the least called, first.
  [[nodiscard]] std::vector<std::string> named_around(const SymbolTable::Entry& function, const Edges& edges) const;

  Edges callers_;
  Edges callees_;
  std::map<const SymbolTable::Entry*, std::size_t> times_called_;
};

}  // namespace causal::symbols
