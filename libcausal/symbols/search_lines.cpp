#include <filesystem>
#include <set>

#include "libcausal/symbols/search.h"

namespace causal::symbols {
namespace {

std::string normal_suffix(std::string_view typed) {
  std::string suffix = std::filesystem::path(typed).lexically_normal();
  while (suffix.starts_with("../")) suffix.erase(0, 3);
  return suffix;
}

/// How many trailing components two paths share.
std::ptrdiff_t shared_components(const std::string& a, const std::string& b) {
  const std::string rooted_a = "/" + a;
  const std::string rooted_b = "/" + b;
  const auto differs = std::mismatch(rooted_a.rbegin(), rooted_a.rend(), rooted_b.rbegin(), rooted_b.rend()).first;
  return std::count(rooted_a.rbegin(), differs, '/');
}

/// The sources that end in `typed`. If none does and `typed` is a file here, the tree may have moved since it was
/// compiled, so those that share the longest tail with it.
std::set<std::string> matching_sources(Module& module, std::string_view typed) {
  const std::string suffix = normal_suffix(typed);
  const std::string file_name = std::filesystem::path(suffix).filename();
  std::error_code ignored;
  const bool is_here = std::filesystem::exists(typed, ignored);
  std::map<std::ptrdiff_t, std::set<std::string>> by_likeness;
  for (DebugUnit& unit : module.debug_info().units()) {
    for (const std::string& source : unit.sources()) {
      if (!source.ends_with(file_name)) continue;
      const std::ptrdiff_t shared = shared_components(source, suffix);
      const bool has_suffix = source == suffix || source.ends_with("/" + suffix);
      const bool has_moved = is_here && shared > 0 &&
                             (source[0] != '/' || !std::filesystem::exists(source, ignored) ||
                              std::filesystem::equivalent(source, typed, ignored));
      if (has_suffix || has_moved) by_likeness[shared].insert(source);
    }
  }
  return by_likeness.empty() ? std::set<std::string>() : by_likeness.rbegin()->second;
}

/// Calls `visit` with each unit that uses a matching source, and the numbers that it gives those sources.
template <typename Visit>
void for_units_using(Module& module, std::string_view file_suffix, Visit visit) {
  if (module.file() == nullptr) return;
  const std::set<std::string> sources = matching_sources(module, file_suffix);
  for (DebugUnit& unit : module.debug_info().units()) {
    std::set<std::uint32_t> numbers;
    for (std::uint32_t number = 0; number < unit.sources().size(); ++number) {
      if (sources.contains(unit.sources()[number])) numbers.insert(number);
    }
    if (!numbers.empty()) visit(unit, numbers);
  }
}

std::set<const CodeFunction*> functions_of(Module& module, DebugUnit& unit) {
  std::set<const CodeFunction*> functions;
  const CodeFunction* current = nullptr;
  for (const LineRow& row : unit.lines()) {
    if (current != nullptr && row.begin < current->parts().front().end && row.begin >= current->entry()) continue;
    current = module.function_at(row.begin);
    // Every unit that uses an inline function describes the one copy that the linker kept.
    if (current != nullptr && current->unit == &unit) functions.insert(current);
  }
  return functions;
}

/// When optimising, GCC marks each copy of a statement exactly once, and the line's first statement stands for it.
std::vector<std::uint64_t> marked_copies(const std::vector<LineRow>& statements) {
  const std::uint32_t first_column = std::ranges::min(statements, {}, &LineRow::column).column;
  std::vector<std::uint64_t> addresses;
  for (const LineRow& row : statements) {
    if (row.column == first_column) addresses.push_back(row.begin);
  }
  return addresses;
}

/// Other compilers mark every return to a line, so only the first in each copy of its function counts.
std::vector<std::uint64_t> first_in_each_copy(Module& module, const std::vector<LineRow>& statements) {
  std::set<std::pair<const CodeFunction*, std::size_t>> copies;
  std::vector<std::uint64_t> addresses;
  for (const LineRow& row : statements) {
    const CodeFunction* function = module.function_at(row.begin);
    if (function != nullptr && copies.emplace(function, function->row_at(row.begin).inlining).second) {
      addresses.push_back(row.begin);
    }
  }
  return addresses;
}

}  // namespace

std::vector<int> lines_around(const std::set<int>& lines, int wanted) {
  constexpr int kEachSide = 2;
  auto first = lines.lower_bound(wanted);
  auto last = first;
  for (int step = 0; step < kEachSide; ++step) {
    if (first != lines.begin()) --first;
    if (last != lines.end()) ++last;
  }
  return {first, last};
}

LineMatch find_line(Module& module, std::string_view file_suffix, int line) {
  LineMatch match;
  std::set<std::string> with_the_line;
  std::set<std::string> with_code;
  std::set<int> lines;
  for_units_using(module, file_suffix, [&](DebugUnit& unit, const std::set<std::uint32_t>& files) {
    const auto note = [&](std::uint32_t file, int found_line, AddressRange range) {
      if (found_line == 0 || !files.contains(file)) return;
      lines.insert(found_line);
      (found_line == line ? with_the_line : with_code).insert(unit.sources()[file]);
      if (found_line == line) match.ranges.push_back(range);
    };
    for (const CodeFunction* function : functions_of(module, unit)) {
      for (const LayoutRow& row : function->rows) {
        note(row.file, row.line, row.range);
        for (std::size_t index = row.inlining; index != 0; index = function->inlinings[index].caller) {
          note(function->inlinings[index].call_file, function->inlinings[index].call_line, row.range);
        }
      }
    }
  });
  const std::set<std::string>& files = match.ranges.empty() ? with_code : with_the_line;
  match.files.assign(files.begin(), files.end());
  if (match.ranges.empty()) match.nearest_lines = lines_around(lines, line);
  return match;
}

std::vector<std::uint64_t> find_statements(Module& module, std::string_view file_suffix, int line) {
  std::set<std::uint64_t> addresses;
  for_units_using(module, file_suffix, [&](DebugUnit& unit, const std::set<std::uint32_t>& files) {
    std::vector<LineRow> statements;
    std::ranges::copy_if(unit.lines(), std::back_inserter(statements), [&](const LineRow& row) {
      return row.is_statement && static_cast<int>(row.line) == line && files.contains(row.file) &&
             module.debug_info().unit_at(row.begin) == &unit;
    });
    if (statements.empty()) return;
    const bool is_optimised = !std::ranges::all_of(unit.lines(), &LineRow::is_statement);
    const auto found =
        unit.is_from_gcc() && is_optimised ? marked_copies(statements) : first_in_each_copy(module, statements);
    addresses.insert(found.begin(), found.end());
  });
  if (addresses.empty()) {
    // The line has no statement of its own, as when it only calls a function that was inlined.
    std::set<const CodeFunction*> functions;
    for (const AddressRange& range : merged(find_line(module, file_suffix, line).ranges)) {
      if (functions.insert(module.function_at(range.begin)).second) addresses.insert(range.begin);
    }
  }
  return {addresses.begin(), addresses.end()};
}

}  // namespace causal::symbols
