#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "commands/program_options.h"
#include "commands/run_control.h"
#include "libcausal/profile/units.h"

namespace causal {

/// Prime, and cheap enough to leave on.
constexpr int kAlwaysOnSampleHz = 19;
constexpr std::int64_t kDefaultBytesPerAllocationSample = 512 << 10;

struct RecordOptions {
  ProgramOptions program;        ///< Its command is empty when attaching, and its rate is not read.
  std::optional<int> pid;        ///< The process to attach to.
  std::optional<int> rate;       ///< The default suits the kind of recording.
  std::filesystem::path output;  ///< Empty for `profile.causal`, or the folder `profiles` when rotating.
  Nanoseconds warmup{};
  std::optional<Nanoseconds> duration;  ///< After the warm-up.
  std::optional<Nanoseconds> rotate;
  std::optional<int> keep;
  std::map<std::string, std::string> labels;
};

struct RecordResult {
  int status = 0;  ///< The program's; 0 for one that was attached to or that `duration` ended.
  std::filesystem::path path;
};

/// Records CPU, wall-clock and off-CPU stacks, with no delays inserted. Throws `Error` for what stops it from starting.
RecordResult record(const RecordOptions& options, const RunControl& control);

}  // namespace causal
