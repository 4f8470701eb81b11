// The options of every command that reads profiles.
#pragma once

#include "bindings/cli/command_line.h"
#include "commands/load_input.h"

namespace causal::cli {

/// Parsing then fills in all of `input` but its paths, which are the words that `parse` returns.
void add_input_options(po::options_description& options, ProfileInput& input);

/// A `WarningHandler` for standard error.
void print_warning(const std::string& message);

/// Names reach a file or pipe as they are, and a terminal without their control characters.
void write_standard_output(const std::function<void(std::ostream&)>& write, bool already_printable = false);

}  // namespace causal::cli
