// Names are bytes: they come from symbol tables, threads and paths, in no promised encoding.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace causal {

/// Writes as `\xNN` the bytes that are not UTF-8, and those of control characters other than the `allowed` ones.
std::string escape_unsafe(std::string_view text, std::string_view allowed = "");

/// Removes from `text` its first field, and the separator after that.
constexpr std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

}  // namespace causal
