#include "libcausal/base/text.h"

#include <boost/locale/utf.hpp>
#include <cctype>
#include <clocale>
#include <cwchar>

namespace causal::inline base {
namespace {

namespace utf = boost::locale::utf;

bool is_unsafe(utf::code_point code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xfffe || code == 0xffff;
  return control || reorders_text || forbidden_in_xml || !utf::is_valid_codepoint(code);
}

/// Removes the first character. Our text is UTF-8 whatever the user's locale is.
std::size_t take_columns(std::string_view& text) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const char* next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  text = {next, text.end()};
  auto* const before = uselocale(utf8);
  const int columns = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return columns < 0 ? 1 : columns;
}

}  // namespace

std::string escape_unsafe(std::string_view text, std::string_view allowed) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  result.reserve(text.size());
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const start = next;
    if (!is_unsafe(utf::utf_traits<char>::decode(next, end)) || allowed.find(*start) != std::string_view::npos) {
      result.append(start, next);
      continue;
    }
    const auto byte = static_cast<unsigned char>(*start);
    result += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    next = start + 1;
  }
  return result;
}

std::string as_shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_:.+-/").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::size_t text_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_columns(text);
  return width;
}

std::string_view within_width(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const char* const end = rest.begin();
    if ((used += take_columns(rest)) > width) return {text.begin(), end};
  }
  return text;
}

std::string abridged(std::string_view text, std::size_t width) {
  return within_width(text, width) == text ? std::string(text) : std::string(within_width(text, width - 1)) + "…";
}

}  // namespace causal::base
