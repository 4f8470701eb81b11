#pragma once

#include "libcausal/base/units.h"
#include "libcausal/process/perf_event.h"
#include "libcausal/program/live_thread.h"

namespace causal::program {

/// Ticks for one thread from a perf event. That is ours: it costs the program no descriptor, and stops when we do.
///
/// Their signal kills a process that has no handler for it, and queues while it is blocked. A full queue makes the
/// kernel send SIGIO, which kills too. So the event gets a credit of ticks, and more only as the thread takes them.
class PerfTicks {
 public:
  /// `others` is the number of threads that have such ticks already.
  PerfTicks(const LiveThread& thread, Nanoseconds period, std::size_t others);

  /// False where perf events are forbidden, or would not be safe.
  [[nodiscard]] bool is_running() const { return is_running_; }
  void renew_credit();

 private:
  protocol::ThreadSlot& slot_;
  process::PerfEvent event_;
  std::uint32_t credit_;
  std::uint32_t renewed_at_;  ///< In ticks taken.
  bool is_running_ = false;
};

}  // namespace causal::program
