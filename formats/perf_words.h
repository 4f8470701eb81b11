// The words that lines of `perf script` are made of.
#pragma once

#include <algorithm>

#include "libcausal/base/words.h"

namespace causal::formats::perf_words {

inline constexpr auto kNowhere = std::string_view::npos;
// perf pads a period to 10 columns and an address to 16, which tells them from each other and from a thread id.
inline constexpr std::size_t kPeriodColumns = 10;
inline constexpr std::size_t kAddressColumns = 16;

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_hex_digit(char letter) {
  return is_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'f');
}
inline bool is_digits(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

inline bool is_address(std::string_view word) {
  if (word.starts_with("0x")) word.remove_prefix(2);
  return !word.empty() && word.size() <= kAddressColumns && std::ranges::all_of(word, is_hex_digit);
}

/// `text` has no blanks at its end.
inline std::string_view last_word(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  return text.substr(start);
}

inline std::string_view without_last_word(std::string_view text) {
  return trim(text.substr(0, text.size() - last_word(text).size()));
}

/// With the blanks before it.
inline std::size_t last_field_width(std::string_view text) { return text.size() - without_last_word(text).size(); }

}  // namespace causal::formats::perf_words
