#include "report/terminal_text.h"

#include <algorithm>
#include <cctype>

#include "libcausal/profile/text.h"

namespace causal {

std::string printable(std::string_view text) { return escape_unsafe(text, ""); }

std::string printable_lines(std::string_view text) { return escape_unsafe(text, "\n"); }

std::string as_shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_:.+-/").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace causal
