#include "libcausal/profile/text.h"

#include <boost/locale/utf.hpp>

namespace causal {
namespace {

namespace utf = boost::locale::utf;

bool is_unsafe(utf::code_point code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xfffe || code == 0xffff;
  return control || reorders_text || forbidden_in_xml || !utf::is_valid_codepoint(code);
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

}  // namespace causal
