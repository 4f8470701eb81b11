#pragma once

#include "commands/options/common.h"
#include "experiments/live/live_subject.h"

namespace causal::commands {

struct RunOptions : experiments::SubjectSettings {
  std::vector<int> speedups;  ///< Empty: they are chosen.
  int repeat = 1;
  bool until_settled = false;
  std::optional<int> max_slowdown;  ///< In percent.
  std::optional<std::uint64_t> seed;
  std::string clock = "real";

  /// With `clock` applied.
  [[nodiscard]] experiments::SubjectSettings subject() const;
};

Syntax syntax_of(RunOptions& options);
/// The parts of it that a `Session` has too.
Options start_options(RunOptions& options);
Options options_of(experiments::TargetNames& targets);

/// Throws `Error` unless `speedup` is a percentage that can be simulated.
void check_speedup(int speedup);

/// Runs the program under causal experiments.
StoredProfile run(const RunOptions& options, const RunControl& control);

}  // namespace causal::commands
