#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/program_options.h"
#include "commands/run_control.h"
#include "libcausal/profile/profile.h"

namespace causal {

/// Targets by name. Each entry is one target.
struct TargetNames {
  std::vector<std::string> lines;      ///< FILE:LINE
  std::vector<std::string> functions;  ///< NAME or MODULE:NAME
  std::vector<std::string> waits;      ///< `disk`, `network` or `sleep`
  std::vector<std::string> threads;    ///< Globs on thread names.

  [[nodiscard]] bool empty() const { return lines.empty() && functions.empty() && waits.empty() && threads.empty(); }
};

struct RunOptions {
  ProgramOptions program;
  std::string output = "profile.causal";
  TargetNames targets;        ///< Empty: they are chosen.
  std::vector<int> speedups;  ///< Empty: they are chosen.
  int repeat = 1;
  Nanoseconds warmup{};
  std::optional<Nanoseconds> duration;  ///< After the warm-up.
  bool until_settled = false;
  std::optional<std::uint64_t> seed;
};

struct RunResult {
  int status = 0;    ///< The program's.
  std::string path;  ///< Where the profile is.
  Profile profile;
};

/// Throws `Error` unless `speedup` is a percentage that can be simulated.
void check_speedup(int speedup);

/// Runs the program under causal experiments.
RunResult run(const RunOptions& options, const RunControl& control);

}  // namespace causal
