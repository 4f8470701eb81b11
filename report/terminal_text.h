#pragma once

#include <string>
#include <string_view>

namespace causal {

/// Valid UTF-8 that cannot steer a terminal: control characters, line ends included, and bad bytes become `\xNN`.
std::string printable(std::string_view text);

/// The same for a message of several lines, whose line ends stay.
std::string printable_lines(std::string_view text);

/// For a command that the user will paste.
std::string as_shell_word(const std::string& text);

}  // namespace causal
