#include "libcausal/languages/python/line_table.h"

#include <algorithm>
#include <limits>

namespace causal::languages::python {
namespace {

/// Six bits to a byte, lowest first, with the sign in the lowest bit of all.
std::int64_t leading_signed_number(std::string_view bytes) {
  constexpr int kMostBits = 36;
  std::int64_t value = 0;
  int shift = 0;
  for (const char byte : bytes) {
    value |= static_cast<std::int64_t>(byte & 0x3f) << shift;
    shift += 6;
    if ((byte & 0x40) == 0 || shift == kMostBits) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

}  // namespace

std::vector<LineRow> decode_line_table(std::string_view table, int first_line) {
  enum Form { kOnSameLine = 10, kWithoutColumns = 13, kLong = 14 };
  std::vector<LineRow> rows;
  std::int64_t line = first_line;
  std::uint32_t end = 0;
  for (std::size_t at = 0; at < table.size(); ++at) {
    // Only an entry's first byte has the top bit. The rest is mostly columns.
    const auto head = static_cast<std::uint8_t>(table[at]);
    if (head < 0x80) continue;
    const int form = (head >> 3) & 0xf;
    if (form >= kOnSameLine && form < kWithoutColumns) line += form - kOnSameLine;
    if (form == kWithoutColumns || form == kLong) line += leading_signed_number(table.substr(at + 1));
    end += (head & 7) + 1;
    // A module begins at line 0.
    const auto shown = static_cast<int>(std::clamp<std::int64_t>(line, 1, std::numeric_limits<int>::max()));
    if (rows.empty() || rows.back().line != shown) rows.push_back({0, shown});
    rows.back().end = end;
  }
  return rows;
}

}  // namespace causal::languages::python
