// Stopping a running thread for some microseconds, to copy its registers and stack.
//
// The kernel treats the stop as a signal, so it can break off a call that the thread has just entered. Such a call is
// made to start again. The thread is traced only for this moment: a lasting tracer would see, and delay, its signals.
#pragma once

#include <optional>

#include "wallclock/stacks/stack_snapshot.h"

namespace causal::wallclock {

struct BriefStop {
  int tid = 0;
  std::optional<StackSnapshot> snapshot;  ///< Nothing if the thread had blocked or ended.
  bool refused = false;                   ///< We may not trace it, or another tracer has it.
  bool was_queued = false;                ///< It had no core when it was asked to stop.
  bool is_fragile = false;                ///< It makes calls that a stop can cut short, so stop it no more.
};

/// Returns when the thread has run on, which may take as long as a disk does.
BriefStop stop_briefly(int pid, int tid, std::size_t stack_bytes);

/// Whether a stop at a moment when this call waits would make it return with only a part done.
bool may_be_cut_short(long call, const std::array<std::uint64_t, 6>& arguments);

}  // namespace causal::wallclock
