// The options of every command that starts a program.
#pragma once

#include "bindings/cli/command_line.h"
#include "commands/program_options.h"

namespace causal::cli {

/// `--progress`, `--prepare`, `--input`, `--quiet` and `--no-perf`.
void add_program_options(po::options_description& options, ProgramOptions& program);

/// `--include` and `--exclude`.
void add_scope_options(po::options_description& options, ProgramOptions& program);

}  // namespace causal::cli
