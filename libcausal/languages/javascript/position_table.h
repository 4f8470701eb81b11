// V8's table from instructions to places in scripts. See source-position-table.cc and source-position.h.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace causal::languages {

struct SourcePosition {
  std::uint64_t bits = 0;

  /// -1 if it is not known.
  [[nodiscard]] std::int64_t script_offset() const { return static_cast<std::int64_t>((bits >> 1) % (1 << 30)) - 1; }
  /// Which inlined call it lies in; -1 for none.
  [[nodiscard]] std::int64_t inlining() const { return static_cast<std::int64_t>((bits >> 31) % (1 << 16)) - 1; }
};

struct PositionStart {
  std::int64_t code_offset;  ///< -1 stands for the function's entry.
  SourcePosition position;
};

std::vector<PositionStart> read_position_table(std::string_view bytes);

}  // namespace causal::languages
