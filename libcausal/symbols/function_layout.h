// Which source line, through which inlined calls, each byte of one function comes from.
#pragma once

#include <optional>
#include <vector>

#include "libcausal/symbols/debug_unit.h"

namespace causal::symbols {

/// The function itself, which comes first, or a call that was inlined into it.
struct Inlining {
  std::optional<Dwarf_Die> entry;  ///< None for a function that has lines but no entry, as when its `.dwo` is lost.
  std::vector<AddressRange> ranges;
  std::size_t caller = 0;
  std::uint32_t call_file = 0;
  std::uint32_t call_line = 0;
};

struct LayoutRow {
  AddressRange range;
  std::size_t inlining;  ///< The innermost.
  std::uint32_t file;
  std::uint32_t line;  ///< 0 if it is unknown.
};

/// Callers come before their callees.
std::vector<Inlining> read_inlinings(Dwarf_Die function, const ElfFile& file);

/// Sorted rows that cover the whole function.
std::vector<LayoutRow> lay_out(const std::vector<Inlining>& inlinings, const std::vector<LineRow>& lines);

}  // namespace causal::symbols
