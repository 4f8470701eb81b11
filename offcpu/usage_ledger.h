// From the kernel's running totals to intervals of time that add up.
#pragma once

#include <cstdint>

#include "libcausal/profile/samples.h"

namespace causal::offcpu {

/// The delay that experiments have made a thread pay.
struct InsertedDelay {
  Nanoseconds paused{};  ///< On the CPU.
  Nanoseconds slept{};   ///< Off it.
};

/// A thread's totals since it began.
struct ThreadCounters {
  Nanoseconds cpu{};
  Nanoseconds kernel{};  ///< A part of `cpu`. The kernel estimates it from ticks, so it can fall.
  Nanoseconds runqueue{};
  InsertedDelay delay;
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
  std::uint64_t cycles = 0;
  std::uint64_t instructions = 0;
  bool blocked = false;  ///< At this moment.
};

/// The kernel counts no blocked time, so that is what remains of the wall clock. Its other totals lag by a tick or a
/// turn in the run queue; an error in one interval is taken back in the next.
class UsageLedger {
 public:
  UsageLedger(Nanoseconds start, const ThreadCounters& at_start) : time_(start), last_(at_start) {}

  /// The interval from the last call to `time`.
  Usage advance(Nanoseconds time, const ThreadCounters& now);

 private:
  Nanoseconds time_;
  ThreadCounters last_;
  // What has been counted but not yet handed out. Negative where too much was.
  Nanoseconds cpu_{};
  Nanoseconds kernel_{};
  Nanoseconds off_cpu_{};
  Nanoseconds runqueue_{};
};

/// The share of run-queue time that a quota caused. A cgroup counts `throttled` once for each core that it stops,
/// while every thread that is queued there waits.
double throttled_share(const Usage& all_threads, Nanoseconds throttled, Nanoseconds interval, int cores);

}  // namespace causal::offcpu
