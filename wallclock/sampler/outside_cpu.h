#pragma once

#include <optional>

#include "offcpu/blocked_call.h"
#include "offcpu/cpu_weights.h"
#include "wallclock/stacks/interrupter.h"
#include "wallclock/stacks/perf_stacks.h"
#include "wallclock/stacks/remote_unwinder.h"

namespace causal::wallclock {

/// The CPU stacks of one thread that has no runtime to take them: from perf where that sees enough, else from brief
/// stops.
class OutsideCpu {
 public:
  struct Shared {
    RemoteUnwinder& unwinder;
    Nanoseconds origin;
    Nanoseconds period;
    bool use_perf;
    Interrupter interrupter;
  };

  OutsideCpu(int pid, int tid, Nanoseconds cpu, offcpu::ThreadTimeline& timeline, Shared& shared)
      : pid_(pid), tid_(tid), sampled_cpu_(cpu), timeline_(timeline), shared_(shared) {}

  /// Call it in each round in which the thread has run. `cpu` is its total.
  void poll(Nanoseconds cpu, bool is_running);
  void saw_blocked(const offcpu::BlockedCall& call, Activity kind);
  void take(BriefStop& stop);

  [[nodiscard]] offcpu::CpuWeigher& weigher() { return weigher_; }

 private:
  void add(StackSnapshot& snapshot, bool sees_kernel);
  [[nodiscard]] bool needs_stops() const;

  int pid_;
  int tid_;
  Nanoseconds sampled_cpu_;
  offcpu::ThreadTimeline& timeline_;
  Shared& shared_;
  offcpu::CpuWeigher weigher_;
  std::optional<PerfStacks> perf_;
  std::size_t stack_bytes_ = 32 << 10;
  int glimpses_ = 0;
  bool stop_is_open_ = false;
  bool is_spared_ = false;
};

}  // namespace causal::wallclock
