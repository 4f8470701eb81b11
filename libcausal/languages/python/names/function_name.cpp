#include "libcausal/languages/python/names/function_name.h"

#include <algorithm>
#include <optional>

namespace causal::languages::python {
namespace {

constexpr std::string_view kFrozen = "<frozen ";

// `string_view::find` and `substr` would need the C and C++ libraries.
const char* first_of(std::string_view text, std::string_view part) {
  return std::search(text.data(), text.data() + text.size(), part.begin(), part.end());
}

/// What follows the last folder of the path that begins so. Conda's compiled modules have relative paths.
std::optional<std::string_view> after_last(std::string_view path, std::string_view start) {
  const std::size_t at = path.rfind(start);
  if (at == std::string_view::npos || (at > 0 && path[at - 1] != '/')) return std::nullopt;
  path.remove_prefix(at + start.size());
  return path;
}

bool is_separator(char letter) { return letter == '.' || letter == '/'; }

/// Of a path, a module or a qualified name. Empty when none is left.
std::string_view take_last_part(std::string_view& text) {
  while (!text.empty() && is_separator(text.back())) text.remove_suffix(1);
  std::size_t length = 0;
  while (length < text.size() && !is_separator(text[text.size() - length - 1])) ++length;
  text.remove_suffix(length);
  const std::string_view part(text.data() + text.size(), length);
  return part == "<locals>" ? take_last_part(text) : part;
}

/// Takes from both what they end in, and says whether that was all of one of them.
bool take_common_end(std::string_view& left, std::string_view& right) {
  while (!left.empty() && !right.empty()) {
    if (take_last_part(left) != take_last_part(right)) return false;
  }
  return true;
}

/// What is left reads as a module does.
std::string_view without_file_marks(std::string_view path) {
  if (path.starts_with(kFrozen) && path.ends_with('>'))
    return {path.data() + kFrozen.size(), path.size() - kFrozen.size() - 1};
  if (path.ends_with(".py")) path.remove_suffix(3);
  return path;
}

bool ends_in(std::string_view module, std::string_view end) {
  while (!end.empty() && is_separator(end.front())) end.remove_prefix(1);
  return !end.empty() && take_common_end(module, end) && end.empty();
}

bool is_at(std::string_view path, std::string_view place) {
  path = without_file_marks(path);
  place = without_file_marks(place);
  return ends_in(path, place) || (take_last_part(path) == "__init__" && ends_in(path, place));
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool may_be_in_name(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  const bool is_letter = code >= 0x80 || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
  return is_letter || is_digit(letter) || letter == '_' || letter == '.' || letter == '<' || letter == '>';
}

}  // namespace

FunctionName FunctionName::parse(std::string_view typed) {
  const char* const end = typed.data() + typed.size();
  if (const char* const gap = first_of(typed, " ("); gap != end && typed.ends_with(')'))
    return {.function = {typed.data(), gap}, .place = {gap + 2, end - 1}, .is_whole = true};
  const std::size_t colon = typed.rfind(':');
  if (colon == std::string_view::npos) return {.function = typed};
  return {.function = {typed.data() + colon + 1, end}, .place = {typed.data(), colon}};
}

bool FunctionName::is_plausible() const {
  return !function.empty() && !is_digit(function.front()) && std::ranges::all_of(function, may_be_in_name) &&
         !place.ends_with(':');
}

bool FunctionName::is_qualified() const { return !place.empty() || function.rfind('.') != std::string_view::npos; }

bool FunctionName::is_namesake(std::string_view qualified_name) const {
  std::string_view typed = function;
  return take_last_part(typed) == take_last_part(qualified_name);
}

bool FunctionName::resembles(std::string_view qualified_name) const {
  std::string_view rest = function;
  const std::string_view typed = take_last_part(rest);
  const std::string_view real = take_last_part(qualified_name);
  const auto [typed_slip, real_slip] = std::mismatch(typed.begin(), typed.end(), real.begin(), real.end());
  const auto [typed_end, real_end] = std::mismatch(typed.rbegin(), std::reverse_iterator(typed_slip),  //
                                                   real.rbegin(), std::reverse_iterator(real_slip));
  // Two letters that are swapped make the widest slip.
  const auto slip = static_cast<std::size_t>(std::max(typed_end.base() - typed_slip, real_end.base() - real_slip));
  return slip <= 2 && 2 * slip < typed.size();
}

bool FunctionName::matches(std::string_view qualified_name, std::string_view path, std::string_view main) const {
  std::string_view rest = function;
  if (!take_common_end(rest, qualified_name) || (is_whole && !qualified_name.empty())) return false;
  if (!rest.empty() && !place.empty()) return false;
  // What stands in front of the outermost class can only be a module.
  std::string_view module = rest.empty() ? place : rest;
  if (module.ends_with('.')) module.remove_suffix(1);
  return module.empty() || is_at(path, module) || (module == "__main__" && is_at(path, main));
}

Provenance provenance_of(std::string_view path) {
  for (const std::string_view folder : {"site-packages/", "dist-packages/"}) {
    if (const auto rest = after_last(path, folder)) return {protocol::kInstalledPackage, *rest};
  }
  for (const std::string_view start : {"lib/python3", "lib64/python3"}) {
    std::string_view rest = after_last(path, start).value_or("");
    while (!rest.empty() && (rest.front() == '.' || is_digit(rest.front()))) rest.remove_prefix(1);
    if (rest.starts_with('/')) return {protocol::kStandardLibrary, {rest.begin() + 1, rest.end()}};
  }
  return path.starts_with(kFrozen) ? Provenance{protocol::kStandardLibrary, path} : Provenance{protocol::kOwnCode};
}

}  // namespace causal::languages::python
