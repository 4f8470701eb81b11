// Kernel frames for the CPU samples that the runtime takes.
//
// The runtime's signal comes when a thread has left the kernel, so its sample has the time and the program's stack. A
// perf event that sends no signal takes the kernel's stacks meanwhile, each with the innermost of the program's frames.
// A sample's time is shared among the stacks that were seen under its own frames, so no total changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "libcausal/languages/kernel/kernel_frames.h"
#include "libcausal/languages/kernel/recent_stacks.h"
#include "libcausal/process/record.h"
#include "libcausal/profile/profile.h"
#include "libcausal/program/live_thread.h"
#include "wallclock/stacks/perf_ring.h"
#include "wallclock/stacks/remote_unwinder.h"

namespace causal::wallclock {

class KernelSampler {
 public:
  /// `period` is that of the runtime's samples.
  KernelSampler(Profile& profile, languages::kernel::KernelFrames& frames, RemoteUnwinder& unwinder,
                Nanoseconds period);

  /// For a CPU sample that is the next to be added to the profile.
  void expect(const process::Record& record);
  /// Takes what the kernel has written, and lets go of the threads that are not `live`. Call it often.
  void drain(const std::map<int, program::LiveThread>& live);
  /// Gives their frames to the samples that were expected. Call it after `drain`, before they leave the profile.
  void extend_samples();

 private:
  struct Watched {
    int pid = 0;
    std::unique_ptr<PerfRing> ring;  ///< From the thread's first time in the kernel.
    Nanoseconds before_last_sample{};
    Nanoseconds last_sample{};
  };
  struct Expected {
    std::size_t sample;
    languages::kernel::RecentStacks::Callers callers;
    int tid;
    Nanoseconds begin;
    Nanoseconds end;
  };

  [[nodiscard]] std::unique_ptr<PerfRing> watch(int tid) const;
  void drain(const Watched& thread);

  Profile& profile_;
  languages::kernel::KernelFrames& frames_;
  RemoteUnwinder& unwinder_;
  Nanoseconds period_;
  /// A sample stands for several of the scheduler's ticks. Its split between the modes is then that of them all, and
  /// says nothing of its stack, so perf has to tell that too.
  bool spans_ticks_;
  std::optional<bool> is_available_;
  std::unordered_map<int, Watched> threads_;
  languages::kernel::RecentStacks recent_;
  std::vector<Expected> expected_;
};

}  // namespace causal::wallclock
