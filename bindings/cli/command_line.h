#pragma once

#include "commands/options/option.h"

namespace causal::cli {

using Arguments = std::vector<std::string>;

/// Stores the options' values and returns the other words, or prints the help and returns nothing.
/// Throws `Error` for a bad option.
std::optional<Arguments> parse(const commands::Syntax& syntax, const Arguments& arguments);

}  // namespace causal::cli
