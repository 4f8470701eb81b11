#pragma once

#include "commands/options/common.h"
#include "wallclock/recording/recording.h"

namespace causal::commands {

struct RecordOptions : wallclock::RecordingSettings {
  std::optional<int> pid;   ///< The process to attach to.
  std::optional<int> rate;  ///< The default suits the kind of recording.
  bool alloc = false;
};

Syntax syntax_of(RecordOptions& options);

/// Records CPU, wall-clock and off-CPU stacks, with no delays inserted. Throws `Error` for what stops it from starting.
StoredProfile record(RecordOptions options, const RunControl& control);

}  // namespace causal::commands
