#include "libcausal/program/code_search.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace causal::program {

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
  if (match.find_similar) name_finders_.push_back(match.find_similar);
}

std::string NearMisses::explain_line(const std::string& option, const SourceLine& place) const {
  const std::string subject = option + " " + place.file + ":" + std::to_string(place.line);
  if (lines_.empty()) {
    return subject +
           " names a file that is not in the program's debug information.\n"
           "  Build that file with -g, and give its name or the end of its path.";
  }
  std::string list;
  for (const int line : lines_) list += (list.empty() ? "" : ", ") + std::to_string(line);
  return subject +
         " has no code; the compiler may have merged it into another line.\n  The nearest lines with code: " + list +
         ".";
}

std::string NearMisses::explain_function(const std::string& option, const std::string& name) const {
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
