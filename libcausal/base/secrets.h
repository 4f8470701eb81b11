// Profiles get shared, and command lines hold passwords.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace causal::inline base {

/// What stands in a secret's place. As a glob, it still fits what was there.
inline constexpr std::string_view kHidden = "***";

/// Hides what looks like a password or a token: by the name before it, by its place in a URL, by the program that
/// takes it, or by its own shape. Also within scripts, as of `sh -c`. The result is for showing, and cannot be run.
std::vector<std::string> without_secrets(const std::vector<std::string>& command);

/// The same for a line that a shell would read.
std::string without_secrets(std::string_view script);

}  // namespace causal::base
