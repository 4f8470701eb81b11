#pragma once

#include <string>
#include <string_view>

namespace causal::report {

/// `printable(text)`, safe as the text or the quoted attribute of an HTML or SVG element.
std::string escape_markup(std::string_view text);

}  // namespace causal::report
