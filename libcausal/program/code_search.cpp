#include "libcausal/program/code_search.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace causal::program {
namespace {

bool is_beyond_counting(const std::string& option, symbols::Interpreter interpreter) {
  return option == "--progress" &&
         (interpreter == symbols::Interpreter::kJava || interpreter == symbols::Interpreter::kNode);
}

std::string explain_uncountable(symbols::Interpreter interpreter) {
  return " names no native code, and only that can be counted here.\n  " + how_to_mark_progress(interpreter);
}

}  // namespace

std::string how_to_mark_progress(symbols::Interpreter interpreter) {
  switch (interpreter) {
    case symbols::Interpreter::kJava:
      return "Give --progress JVM_FreeMemory, and call Runtime.getRuntime().freeMemory() where a unit of work ends.";
    case symbols::Interpreter::kNode:
      return "Give --progress uv_getrusage, and call process.cpuUsage() where a unit of work ends.";
    case symbols::Interpreter::kPython:
      return "With --progress FUNCTION, name one that runs once for each unit of work.";
    default:
      return "Add CAUSAL_PROGRESS where a unit of work ends, or name a function: --progress FUNCTION";
  }
}

std::optional<SourceLine> parse_source_line(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0) return std::nullopt;
  SourceLine place{text.substr(0, colon)};
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data() + colon + 1, end, place.line);
  return error == std::errc{} && rest == end && place.line > 0 ? std::optional(place) : std::nullopt;
}

void NearMisses::add(const symbols::LineMatch& match) {
  lines_.insert(match.nearest_lines.begin(), match.nearest_lines.end());
}

void NearMisses::add(const symbols::FunctionMatch& match) {
  if (match.interpreter != symbols::Interpreter::kNone) {
    interpreter_ = match.interpreter;
    if (match.find_similar) script_finder_ = match.find_similar;
  } else if (match.find_similar) {
    name_finders_.push_back(match.find_similar);
  }
}

std::string NearMisses::explain_line(const std::string& option, const SourceLine& place) const {
  const std::string subject = option + " " + place.file + ":" + std::to_string(place.line);
  const symbols::Interpreter interpreter = symbols::interpreter_for(place.file);
  if (is_beyond_counting(option, interpreter)) return subject + explain_uncountable(interpreter);
  if (lines_.empty() && interpreter != symbols::Interpreter::kNone) {
    return subject + " names a file in which no sample fell" +
           (interpreter == symbols::Interpreter::kNode ? ", or none in optimized code, which alone has lines" : "") +
           ".\n  Give its name or the end of its path, and a load that reaches it. `causal record` shows what runs.";
  }
  if (lines_.empty()) {
    return subject +
           " names a file that is not in the program's debug information.\n"
           "  Build that file with -g, and give its name or the end of its path.";
  }
  std::string list;
  for (const int line : lines_) list += (list.empty() ? "" : ", ") + std::to_string(line);
  if (interpreter != symbols::Interpreter::kNone)
    return subject + " is not among the code that was seen to run.\n  The nearest lines that are: " + list + ".";
  return subject +
         " has no code; the compiler may have merged it into another line.\n  The nearest lines with code: " + list +
         ".";
}

std::string NearMisses::explain_function(const std::string& option, const std::string& name) const {
  if (is_beyond_counting(option, interpreter_)) return option + " " + name + explain_uncountable(interpreter_);
  if (interpreter_ != symbols::Interpreter::kNone) {
    const std::vector<std::string> similar = script_finder_ ? script_finder_() : std::vector<std::string>();
    return option + " " + name + " names no function that was seen to run.\n" +
           (similar.empty() ? "" : "  The most similar that was: " + similar.front() + ".\n") +
           "  `causal record` and `causal report` show the names of those that do. Outside your own code, give the "
           "whole name.";
  }
  constexpr std::size_t kMostSuggestions = 5;
  std::vector<std::string> names;
  for (const auto& find : name_finders_) {
    for (const std::string& similar : find()) {
      if (names.size() < kMostSuggestions && std::ranges::find(names, similar) == names.end()) names.push_back(similar);
    }
  }
  std::string list;
  for (const std::string& similar : names) list += (list.empty() ? "" : ", ") + similar;
  return option + " " + name + " names no function of the program or its libraries.\n  " +
         (list.empty() ? "If it is static or inlined, build with -g and do not strip."
                       : "Similar names: " + list + ".");
}

std::string display_path(const std::string& path) {
  std::error_code ignored;
  const std::string folder = std::filesystem::current_path(ignored).string() + '/';
  return folder.size() > 2 && path.starts_with(folder) ? path.substr(folder.size()) : path;
}

}  // namespace causal::program
