#include "libcausal/symbols/function_layout.h"

#include <dwarf.h>

#include <map>

#include "libcausal/symbols/matches.h"

namespace causal::symbols {
namespace {

void collect_inlinings(Dwarf_Die parent, std::size_t caller, int depth, const ElfFile& file,
                       std::vector<Inlining>& inlinings) {
  Dwarf_Die child;
  if (depth > kDeepestEntry || dwarf_child(&parent, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) {
      inlinings.push_back({child, live_ranges(child, file), caller,
                           static_cast<std::uint32_t>(number_attribute(child, DW_AT_call_file).value_or(0)),
                           static_cast<std::uint32_t>(number_attribute(child, DW_AT_call_line).value_or(0))});
      collect_inlinings(child, inlinings.size() - 1, depth + 1, file, inlinings);
    } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
      collect_inlinings(child, caller, depth + 1, file, inlinings);
    }
  } while (dwarf_siblingof(&child, &child) == 0);
}

/// Maps each address at which the innermost inlining changes to the new one.
std::map<std::uint64_t, std::size_t> innermost_from(const std::vector<Inlining>& inlinings) {
  std::map<std::uint64_t, std::size_t> owners{{0, 0}};
  for (std::size_t index = 1; index < inlinings.size(); ++index) {
    for (const AddressRange& range : inlinings[index].ranges) {
      const std::size_t resumed = std::prev(owners.upper_bound(range.end))->second;
      owners.erase(owners.lower_bound(range.begin), owners.upper_bound(range.end));
      owners[range.begin] = index;
      owners[range.end] = resumed;
    }
  }
  return owners;
}

/// Compilers give line 0 to code that they merged or moved. Its neighbour of the same function is the best guess.
template <typename Iterator>
void inherit_lines(Iterator row, Iterator end, std::size_t inlining_count) {
  std::vector<const LayoutRow*> latest(inlining_count);
  for (; row != end; ++row) {
    const LayoutRow*& known = latest[row->inlining];
    if (row->line != 0) {
      known = &*row;
    } else if (known != nullptr) {
      row->file = known->file;
      row->line = known->line;
    }
  }
}

}  // namespace

std::vector<Inlining> read_inlinings(Dwarf_Die function, const ElfFile& file) {
  std::vector<Inlining> inlinings{{function, live_ranges(function, file)}};
  collect_inlinings(function, 0, 0, file, inlinings);
  return inlinings;
}

std::vector<LayoutRow> lay_out(const std::vector<Inlining>& inlinings, const std::vector<LineRow>& lines) {
  const auto owners = innermost_from(inlinings);
  std::vector<LayoutRow> rows;
  for (const AddressRange& part : merged(inlinings.front().ranges)) {
    for (std::uint64_t address = part.begin; address < part.end; address = rows.back().range.end) {
      const auto next_owner = owners.upper_bound(address);
      const auto next_line = std::ranges::upper_bound(lines, address, {}, &LineRow::begin);
      LayoutRow row{{address, part.end}, std::prev(next_owner)->second, 0, 0};
      if (next_owner != owners.end()) row.range.end = std::min(row.range.end, next_owner->first);
      if (next_line != lines.end()) row.range.end = std::min(row.range.end, next_line->begin);
      if (next_line != lines.begin() && std::prev(next_line)->end > address) {
        row.file = std::prev(next_line)->file;
        row.line = std::prev(next_line)->line;
      }
      rows.push_back(row);
    }
  }
  inherit_lines(rows.begin(), rows.end(), inlinings.size());
  inherit_lines(rows.rbegin(), rows.rend(), inlinings.size());
  return rows;
}

}  // namespace causal::symbols
