// The weights of CPU samples that were taken from outside, at uneven times.
#pragma once

#include <vector>

#include "offcpu/thread_timeline.h"

namespace causal::offcpu {

/// Makes a thread's samples add up to the CPU time that the kernel counted.
class CpuWeigher {
 public:
  /// `sees_kernel` is false for a source that is blind while the thread is in the kernel.
  void add(const CpuPoint& point, bool sees_kernel) { (sees_kernel ? whole_ : user_only_).push_back(point); }

  /// Adds the samples of one interval. Time with no glimpse waits for the next interval, unless this is the last.
  void settle(const Usage& usage, bool is_last, StackTable& stacks, std::vector<Sample>& samples);

  /// Whether so much of the thread's time is in the kernel that a blind source would mislead.
  [[nodiscard]] bool needs_kernel_stacks() const { return needs_kernel_stacks_; }

 private:
  std::vector<CpuPoint> whole_;
  std::vector<CpuPoint> user_only_;
  Usage unplaced_;
  bool needs_kernel_stacks_ = true;
};

}  // namespace causal::offcpu
