#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace causal::languages::python {

/// The instructions from the end of the row before up to `end`.
struct LineRow {
  std::uint32_t end;
  int line;

  friend bool operator==(const LineRow&, const LineRow&) = default;
};

/// Of `co_linetable`, from 3.11 on. An instruction that has no line gets that of the one before.
std::vector<LineRow> decode_line_table(std::string_view table, int first_line);

}  // namespace causal::languages::python
