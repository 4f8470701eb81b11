#pragma once

#include "commands/options/common.h"
#include "libcausal/base/run_control.h"
#include "report/findings/verification.h"

namespace causal::commands {

struct VerifyOptions {
  std::string old_command;  ///< Each a line for the shell.
  std::string new_command;
  program::ProgramOptions program;      ///< All but its command.
  std::optional<int> runs;              ///< Of each command. By default, as many as take about ten seconds.
  std::optional<Nanoseconds> duration;  ///< Ends each run of a program that does not end by itself.
  std::string point;                    ///< The one to judge by. By default the first, or else the run time.
  std::optional<std::uint64_t> seed;

  formats::ProfileSource profile;  ///< Of the old command, to take a prediction from.
  std::optional<std::string> line;
  std::optional<std::string> function;
  std::string new_target;  ///< The target's name in the new program, if that differs.

  bool json = false;
  std::optional<double> fail_below;
};

Syntax syntax_of(VerifyOptions& options);

/// Runs both commands in turns, in random order. An interruption keeps the runs so far. Throws `Error`.
report::Verification verify(VerifyOptions options, const RunControl& control = {});

}  // namespace causal::commands
