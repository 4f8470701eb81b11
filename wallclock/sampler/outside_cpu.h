#pragma once

#include "libcausal/languages/kernel/kernel_frames.h"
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
    languages::kernel::KernelFrames kernel;
    PerfStacks perf{period};
    Interrupter interrupter{period};
  };

  OutsideCpu(int pid, int tid, Nanoseconds cpu, offcpu::ThreadTimeline& timeline, Shared& shared)
      : request_{pid, tid, kUsualStackBytes},
        cpu_(cpu),
        first_cpu_(cpu),
        credit_(shared.period),
        timeline_(timeline),
        shared_(shared),
        weigher_(shared.period) {}

  /// Call it in each round in which the thread has run. `cpu` is its total.
  void note_cpu(Nanoseconds cpu, bool is_running);
  [[nodiscard]] bool wants_stop() const;
  /// To ask only for threads that are running now would leave out the starts of their turns.
  void ask_for_stop();

  void take(StackSnapshot& from_perf);
  void take(const BriefStop& stop, process::StackMemory stack, std::span<const protocol::ScriptFrame> script);

  [[nodiscard]] offcpu::CpuWeigher& weigher() { return weigher_; }

 private:
  static constexpr std::size_t kUsualStackBytes = 32 << 10;

  [[nodiscard]] bool is_too_deep_for_perf() const;
  offcpu::CpuPoint unwind(StackSnapshot& snapshot, std::span<const protocol::ScriptFrame> script = {});
  void add(const offcpu::CpuPoint& point, offcpu::CpuWeigher::Source source, int copies = 1);

  StopRequest request_;
  Nanoseconds cpu_;
  Nanoseconds first_cpu_;
  Nanoseconds credit_;  ///< Any number of threads may be runnable, so stops are paid for with CPU time.
  offcpu::ThreadTimeline& timeline_;
  Shared& shared_;
  offcpu::CpuWeigher weigher_;
  PerfStacks::Events events_;
  std::uint64_t perf_stacks_ = 0;
  std::uint64_t deep_perf_stacks_ = 0;
  std::uint64_t doubtful_stops_ = 0;
  bool has_run_ = false;
  bool runs_script_ = false;
  bool has_tried_perf_ = false;
  bool stop_is_open_ = false;
  bool was_refused_ = false;
};

}  // namespace causal::wallclock
