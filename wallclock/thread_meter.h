#pragma once

#include <optional>

#include "libcausal/protocol/records.h"
#include "offcpu/usage_ledger.h"
#include "wallclock/perf_event.h"
#include "wallclock/proc_file.h"
#include "wallclock/task_text.h"

namespace causal {

struct MeteredThread {
  int pid = 0;
  int tid = 0;
  Nanoseconds since{};
  bool is_new = true;     ///< It began at `since`. Otherwise what it has used so far is left out.
  bool use_perf = false;  ///< Count cycles and instructions, where the machine can.
};

/// One thread's usage, from the kernel's counters.
class ThreadMeter {
 public:
  explicit ThreadMeter(const MeteredThread& thread);

  /// Reads the scheduler's counters, which takes a microsecond or two. False once the thread is gone.
  bool poll();
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  /// Whether the thread has been on a core, or waiting for one, since the last `take`.
  [[nodiscard]] bool has_news() const { return schedule_ != taken_ || !counters_.blocked; }

  /// The stretch since the last call, as of the last `poll`.
  Usage take(Nanoseconds time, InsertedDelay delay = {});
  /// The same for a thread that is known to be blocked. If it has hardly run, its lesser counters wait until it has.
  Usage take_blocked(Nanoseconds time);
  /// The last stretch of a thread that sent its own totals.
  Usage take(Nanoseconds time, const protocol::ThreadEnd& end);

  /// As of the last `take`.
  [[nodiscard]] const TaskStat& stat() const { return stat_; }

 private:
  const ThreadCounters& read_counters();
  void count_cycles();

  MeteredThread thread_;
  ProcFile schedule_file_;
  Schedule schedule_;
  Schedule taken_;
  TaskStat stat_;
  ThreadCounters counters_;
  std::optional<PerfEvent> cycles_;
  std::optional<PerfEvent> instructions_;
  UsageLedger ledger_;
};

}  // namespace causal
