#pragma once

#include <optional>

#include "libcausal/process/schedule_file.h"
#include "libcausal/protocol/records.h"
#include "offcpu/usage_ledger.h"
#include "wallclock/usage/hardware_counter.h"

namespace causal::wallclock {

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

  /// Reads the scheduler's counters. False once the thread is gone.
  bool poll();
  [[nodiscard]] const process::Schedule& schedule() const { return schedule_; }
  /// Whether the thread has been on a core, or waiting for one, since the last `take`.
  [[nodiscard]] bool has_news() const { return schedule_ != taken_ || !counters_.blocked; }

  /// The interval since the last call, as of the last `poll`.
  Usage take(Nanoseconds time, offcpu::InsertedDelay delay = {});
  /// The same for a thread that is known to be blocked. If it has hardly run, its lesser counters wait until it has.
  Usage take_blocked(Nanoseconds time);
  /// The last interval of a thread that sent its own totals.
  Usage take(Nanoseconds time, const protocol::ThreadEnd& end);

  /// As of the last `take`.
  [[nodiscard]] const process::TaskStat& stat() const { return stat_; }

 private:
  const offcpu::ThreadCounters& read_counters();
  void count_cycles();

  MeteredThread thread_;
  process::ScheduleFile schedule_file_;
  process::Schedule schedule_;
  process::Schedule taken_;
  process::TaskStat stat_;
  offcpu::ThreadCounters counters_;
  std::optional<HardwareCounter> cycles_;
  std::optional<HardwareCounter> instructions_;
  offcpu::UsageLedger ledger_;
};

}  // namespace causal::wallclock
