#pragma once

#include <string>
#include <string_view>

namespace causal {

/// `printable(text)`, safe as the text or the quoted attribute of an HTML or SVG element.
std::string escape_markup(std::string_view text);

/// `printable(text)` as a quoted JSON string that is also safe inside a script element or a CDATA section.
std::string script_string(std::string_view text);

}  // namespace causal
