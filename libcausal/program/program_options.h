#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libcausal/process/launch_options.h"

namespace causal::program {

/// Prime, so that sampling does not fall in step with the program's own timers.
constexpr int kDefaultSampleHz = 997;

/// What `run`, `record` and `verify` share: the program, and how to watch it.
struct ProgramOptions {
  process::LaunchOptions launch;
  std::string prepare;                ///< A shell command to run before each start of the program.
  std::vector<std::string> progress;  ///< Each a SYMBOL or FILE:LINE.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool no_perf = false;
  int rate = kDefaultSampleHz;
  std::int64_t bytes_per_allocation_sample = 0;  ///< 0 leaves the allocator alone.
  bool virtual_clock = false;
};

}  // namespace causal::program
