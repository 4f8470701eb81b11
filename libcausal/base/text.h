// Names are bytes: they come from symbol tables, threads and paths, in no promised encoding.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace causal::inline base {

/// Writes as `\xNN` the bytes that are not UTF-8, and those of control characters other than the `allowed` ones.
std::string escape_unsafe(std::string_view text, std::string_view allowed = "");

/// Cannot steer a terminal. Line ends are escaped too.
inline std::string printable(std::string_view text) { return escape_unsafe(text); }
/// The same for a message of several lines, whose line ends stay.
inline std::string printable_lines(std::string_view text) { return escape_unsafe(text, "\n"); }

/// For a command that the user will paste.
std::string as_shell_word(const std::string& text);

/// The columns that a terminal gives it: two for a wide character, none for a combining one.
std::size_t text_width(std::string_view text);
/// As much of its start as fits.
std::string_view within_width(std::string_view text, std::size_t width);
/// The same, ending in `…` if any was left out.
std::string abridged(std::string_view text, std::size_t width);

/// Removes from `text` its first field, and the separator after that.
constexpr std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

}  // namespace causal::base
