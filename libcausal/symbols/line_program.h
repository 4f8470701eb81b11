// libdw sorts a unit's rows by address, which mixes the rows of discarded functions, laid from address 0 upwards,
// with those of live code. Running the line program ourselves keeps its sequences apart.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace causal::symbols {

struct LineRow {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;  ///< Equal to `begin` for a statement that has no instruction of its own.
  std::uint32_t file = 1;
  std::uint32_t line = 1;
  std::uint32_t column = 0;
  bool is_statement = false;
};

/// Runs the DWARF 2 to 5 line program at the start of `bytes`. Returns, sorted by address, the rows of the sequences
/// whose first address satisfies `is_live`.
std::vector<LineRow> run_line_program(std::string_view bytes, const std::function<bool(std::uint64_t)>& is_live);

}  // namespace causal::symbols
