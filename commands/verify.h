#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands/program_options.h"
#include "commands/run_control.h"
#include "report/verification.h"

namespace causal {

struct VerifyOptions {
  std::string old_command;  ///< Each a line for the shell.
  std::string new_command;
  ProgramOptions program;               ///< All but its command.
  std::optional<int> runs;              ///< Of each command. By default, as many as take about ten seconds.
  std::optional<Nanoseconds> duration;  ///< Ends each run of a program that does not end by itself.
  std::string point;                    ///< The one to judge by. By default the first, or else the run time.
  std::uint64_t seed = 0;

  std::string profile;           ///< Of the old command, to take a prediction from.
  std::optional<Target> target;  ///< Its kind, and its name as typed.
  std::string new_target;        ///< Its name in the new program, if that differs.
};

/// Runs both commands in turns, in random order. An interruption keeps the runs so far. Throws `Error`.
Verification verify(VerifyOptions options, const RunControl& control = {});

}  // namespace causal
