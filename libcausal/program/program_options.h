#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/process/launch_options.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {

/// What `run`, `record` and `verify` share: the program, and how to watch it.
struct ProgramOptions {
  process::LaunchOptions launch;
  std::string prepare;                ///< A shell command to run before each start of the program.
  std::vector<std::string> progress;  ///< Each a SYMBOL or FILE:LINE.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool no_perf = false;
  int rate = protocol::kDefaultSampleHz;
  std::int64_t bytes_per_allocation_sample = 0;  ///< 0 leaves the allocator alone.
  bool virtual_clock = false;
  std::optional<int> standby_pid;  ///< A running program to take, in place of a launch.

  [[nodiscard]] Nanoseconds period() const { return Nanoseconds(std::chrono::seconds(1)) / rate; }
};

}  // namespace causal::program
