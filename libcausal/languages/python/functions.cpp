#include "libcausal/languages/python/functions.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>
#include <utility>

#include "libcausal/languages/python/file_query.h"
#include "libcausal/languages/python/installed_files.h"
#include "libcausal/languages/python/names/function_name.h"
#include "libcausal/languages/python/objects/code.h"
#include "libcausal/symbols/names.h"

namespace causal::languages::python {
namespace {

std::uint32_t number_at(CodeAddress address) { return offset_of(address) >> kInstructionBits; }

AddressRange whole_range(std::uint32_t number) { return {address_of(number, 0), address_of(number + 1, 0)}; }

/// Calls `visit(range, line)` for each row.
void for_each_row(std::uint32_t number, const std::vector<LineRow>& rows, auto visit) {
  std::uint32_t begin = 0;
  for (const LineRow& row : rows) {
    visit(AddressRange{address_of(number, std::exchange(begin, row.end)), address_of(number, row.end)}, row.line);
  }
}

}  // namespace

ModuleId Functions::module() const { return kModule; }

/// `parse (service.py)`, with as many folders as it takes to tell it from those that came before.
std::string Functions::name_for(const std::string& qualified_name, const std::string& file) {
  std::size_t slash = file.rfind('/');
  const auto add_folder = [&] {
    slash = slash == 0 || slash == std::string::npos ? std::string::npos : file.rfind('/', slash - 1);
  };
  if (file.ends_with("/__init__.py")) add_folder();
  for (;; add_folder()) {
    std::string name = qualified_name + " (" + file.substr(slash + 1) + ")";
    if (files_by_name_.try_emplace(name, file).first->second == file || slash == std::string::npos) return name;
  }
}

Functions::Function* Functions::decode(std::uint32_t number, std::span<const char> description) {
  Description::Head head{};
  if (description.size() < sizeof head) return nullptr;
  std::memcpy(&head, description.data(), sizeof head);
  const std::string_view rest(description.data() + sizeof head, description.size() - sizeof head);
  if (rest.size() < std::size_t{head.name_size} + head.file_size) return nullptr;
  const std::string qualified_name(rest.substr(0, head.name_size));
  const std::string file = std::filesystem::path(rest.substr(head.name_size, head.file_size)).lexically_normal();
  return &(
      functions_[number] = {.qualified_name = qualified_name,
                            .frame = {.function = name_for(qualified_name, file),
                                      .file = file,
                                      .line = head.first_line,
                                      .module = name(),
                                      .in_scope = scope_.contains_script(file, path_in_library(file))},
                            .rows = decode_line_table(rest.substr(head.name_size + head.file_size), head.first_line)});
}

Functions::Function* Functions::find(std::uint32_t number) {
  if (const auto known = functions_.find(number); known != functions_.end()) return &known->second;
  return table_ == nullptr ? nullptr : decode(number, table_->description(number));
}

std::uint32_t Functions::add(std::uint64_t key, std::span<const char> description) {
  // A program may make up functions for ever.
  constexpr std::size_t kMostFunctions = 1 << 18;
  if (outside_numbers_.size() >= kMostFunctions && !outside_numbers_.contains(key)) return protocol::ScriptTable::kFull;
  const auto [entry, is_new] =
      outside_numbers_.try_emplace(key, protocol::ScriptTable::kFull + 1 + outside_numbers_.size());
  if (is_new) decode(entry->second, description);
  return entry->second;
}

std::uint64_t Functions::refresh() {
  if (table_ == nullptr || std::exchange(revision_, table_->added.load()) == table_->added.load()) return revision_;
  for (std::uint32_t number = 0; number < protocol::ScriptTable::kCapacity; ++number) {
    if (!table_->description(number).empty()) find(number);
  }
  return revision_;
}

const std::vector<Frame>& Functions::frames_at(CodeAddress address) {
  Function* const function = find(number_at(address));
  if (function == nullptr) {
    if (nameless_.empty()) nameless_ = {{.function = "[Python function]", .module = name()}};
    return nameless_;
  }
  const auto row = std::ranges::upper_bound(function->rows, address - function_start(address), {}, &LineRow::end);
  const int line = row == function->rows.end() ? function->frame.line : row->line;
  std::vector<Frame>& frames = function->frames_by_line[line];
  if (frames.empty()) frames.emplace_back(function->frame).line = line;
  return frames;
}

CodeAddress Functions::function_start(CodeAddress address) { return address_of(number_at(address), 0); }

std::vector<AddressRange> Functions::ranges_where(CodeAddress inside_function,
                                                  const symbols::FramePredicate& predicate) {
  std::vector<AddressRange> ranges;
  if (const Function* const function = find(number_at(inside_function))) {
    for_each_row(number_at(inside_function), function->rows, [&](AddressRange range, int /*line*/) {
      if (predicate(frames_at(range.begin))) ranges.push_back(range);
    });
  }
  return symbols::merged(std::move(ranges));
}

symbols::LineMatch Functions::line_ranges(std::string_view file_suffix, int line) {
  const FileQuery query(file_suffix);
  symbols::LineMatch matches[2];
  std::set<int> lines;
  for (const auto& [number, function] : functions_) {
    if (!query.matches(function.frame.file)) continue;
    symbols::LineMatch& match = matches[function.frame.in_scope ? 0 : 1];
    const std::string& file = function.frame.file;
    for_each_row(number, function.rows, [&](AddressRange range, int found) {
      lines.insert(found);
      if (found != line) return;
      match.ranges.push_back(range);
      if (std::ranges::count(match.files, file) == 0) match.files.push_back(file);
    });
  }
  symbols::LineMatch& best = matches[matches[0].ranges.empty() ? 1 : 0];
  best.ranges = symbols::merged(std::move(best.ranges));
  if (best.ranges.empty()) best.nearest_lines = symbols::lines_around(lines, line);
  return best;
}

symbols::FunctionMatch Functions::function_ranges(std::string_view name) {
  const FunctionName query = FunctionName::parse(name);
  symbols::FunctionMatch matches[2];
  for (const auto& [number, function] : functions_) {
    if (!query.matches(function.qualified_name, function.frame.file)) continue;
    symbols::FunctionMatch& match = matches[function.frame.in_scope ? 0 : 1];
    match.ranges.push_back(whole_range(number));
    if (std::ranges::count(match.names, function.frame.function) == 0) match.names.push_back(function.frame.function);
  }
  symbols::FunctionMatch& best = matches[matches[0].ranges.empty() ? 1 : 0];
  best.ranges = symbols::merged(std::move(best.ranges));
  if (best.ranges.empty() && !functions_.empty()) {
    best.interpreter = symbols::Interpreter::kPython;
    best.find_similar = [this, typed = std::string(name)] {
      std::set<std::string> names;
      for (const auto& [number, function] : functions_)
        names.insert(function.qualified_name.substr(function.qualified_name.rfind('.') + 1));
      return symbols::NameQuery(typed).similar(names);
    };
  }
  return best;
}

std::vector<std::string> Functions::warnings() {
  if (nameless_.empty()) return {};
  return {"some Python functions have no name, since the program ran more than " +
          std::to_string(protocol::ScriptTable::kCapacity) +
          " different ones.\n  Their time is charged to their callers."};
}

}  // namespace causal::languages::python
