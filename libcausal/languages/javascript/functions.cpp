#include "libcausal/languages/javascript/functions.h"

#include <algorithm>
#include <charconv>

namespace causal::languages {
namespace {

std::string path_in(std::string_view script) {
  constexpr std::string_view kFileScheme = "file://";
  if (!script.starts_with(kFileScheme)) return std::string(script);
  std::string path;
  for (std::size_t index = kFileScheme.size(); index < script.size() && script[index] != '?'; ++index) {
    unsigned char escaped = 0;
    const char* const digits = script.data() + index + 1;
    const bool is_escape = script[index] == '%' && index + 2 < script.size() &&
                           std::from_chars(digits, digits + 2, escaped, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(escaped) : script[index];
    index += is_escape ? 2 : 0;
  }
  return path;
}

}  // namespace

SourceFunction javascript_function(std::string name, std::string_view script, int line) {
  // What `eval` or `new Function` made is charged to the code that calls it.
  if (script.empty()) return {.name = (name.empty() ? "<anonymous>" : name) + " (eval)"};
  const std::string path = path_in(script);
  return {.name = std::move(name), .file = path, .shows_file = true, .line = line, .origin = path};
}

SourceFunction javascript_function_in_perf_map(std::string_view name) {
  const std::size_t start = name.find(':') + 1;
  const std::size_t blank = std::min({name.find(" /"), name.find(" file:"), name.find(" node:")});
  if (blank == std::string_view::npos || blank < start) return {.name = std::string(name)};
  std::string_view function = name.substr(start, blank - start);
  function.remove_prefix(std::min(function.find_first_not_of("*^~+'"), function.size()));
  std::string_view script = name.substr(blank + 1);
  int line = 0;
  for (std::size_t colon = 0;
       (colon = script.find_last_not_of("0123456789")) + 1 < script.size() && script[colon] == ':';) {
    std::from_chars(script.data() + colon + 1, script.data() + script.size(), line);
    script = script.substr(0, colon);
  }
  return javascript_function(std::string(function), script, line);
}

int JavaScriptFunctions::Function::line_at(std::int64_t position) const {
  return static_cast<int>(std::ranges::upper_bound(*line_starts, position, std::less()) - line_starts->begin());
}

JavaScriptFunctions::JavaScriptFunctions(const Exports& exports, V8Heap& heap, CodeMap& map)
    : heap_(heap),
      map_(map),
      info_type_(exports.constant("v8dbg_type_SharedFunctionInfo__")),
      scope_type_(exports.constant("v8dbg_type_ScopeInfo__")),
      script_type_(exports.constant("v8dbg_type_Script__")),
      info_name_(exports.constant("v8dbg_class_SharedFunctionInfo__name_or_scope_info__")),
      info_script_(exports.constant("v8dbg_class_SharedFunctionInfo__script_")),
      info_number_(exports.constant("v8dbg_class_SharedFunctionInfo__flags__") + 4),
      script_name_(exports.constant("v8dbg_class_Script__name__")),
      script_source_(exports.constant("v8dbg_class_Script__source__")),
      scope_local_count_(exports.constant("v8dbg_scopeinfo_idx_ncontextlocals")),
      scope_first_local_(exports.constant("v8dbg_scopeinfo_idx_first_vars")) {}

/// After its local variables, a `ScopeInfo` has the function's name, a slot, and the name that V8 inferred from an
/// assignment. Its position comes next, but from Node 23 before the variables. See scope-info.tq.
JavaScriptFunctions::Heading JavaScriptFunctions::heading_in(V8Object scope) {
  constexpr std::uint64_t kLocalsInTable = 75;  // So many have their names in one slot.
  const auto slot = [&](std::uint64_t index) { return scope + 8 * (1 + index); };
  const std::uint64_t locals = static_cast<std::uint32_t>(heap_.integer_at(slot(scope_local_count_)));
  std::uint64_t next = slot(scope_first_local_ + locals + (locals < kLocalsInTable ? locals : 1));
  Heading heading{to_utf8(heap_.characters_of(heap_.object_at(next)))};
  next += 16;
  if (!heap_.has_integer_at(next)) {
    if (heading.name.empty()) heading.name = to_utf8(heap_.characters_of(heap_.object_at(next)));
    next += 8;
  }
  const bool comes_first = scope_first_local_ > scope_local_count_ + 1;
  heading.position = heap_.integer_at(comes_first ? slot(scope_local_count_ + 1) : next);
  return heading;
}

const std::vector<std::uint32_t>& JavaScriptFunctions::line_starts_of(V8Object script, const std::string& name) {
  const V8Object source = heap_.object_at(script + script_source_);
  std::vector<std::uint32_t>& starts = line_starts_[{name, name.empty() ? 0 : heap_.string_length(source)}];
  if (!starts.empty() || name.empty()) return starts;
  const std::u16string text = heap_.characters_of(source);
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (index == 0 || text[index - 1] == u'\n') starts.push_back(index);
  }
  return starts;
}

std::optional<JavaScriptFunctions::Function> JavaScriptFunctions::read(V8Object info) {
  if (!is_info(info)) return std::nullopt;
  V8Object script = heap_.object_at(info + info_script_);
  // Under a debugger, until Node 20, another object stands in between.
  if (heap_.type_of(script) != script_type_) script = heap_.object_at(heap_.field_of_type(script, {script_type_}));
  if (script == 0) return std::nullopt;
  const V8Object name = heap_.object_at(info + info_name_);
  // The scope of a module is laid out otherwise.
  const bool is_top_level = heap_.memory().at<std::int32_t>(info + info_number_) == 0;
  Heading heading = is_top_level                         ? Heading{.position = 0}
                    : heap_.type_of(name) == scope_type_ ? heading_in(name)
                                                         : Heading{to_utf8(heap_.characters_of(name))};
  if (heading.name.empty() && heading.position == 0) heading.name = "<module>";
  const std::string file = to_utf8(heap_.characters_of(heap_.object_at(script + script_name_)));
  Function function{.line_starts = &line_starts_of(script, file)};
  function.id = map_.add_function(javascript_function(heading.name, file, function.line_at(heading.position)));
  return function;
}

}  // namespace causal::languages
