// The weights of CPU samples that were taken from outside, at uneven times.
//
// A stop takes some microseconds to reach its thread, and ends any call that is entered meanwhile. So stops find too
// many threads in calls. The kernel's own split between user and kernel time corrects that: stacks in calls share the
// one, and all others share the rest.
#pragma once

#include <vector>

#include "offcpu/thread_timeline.h"

namespace causal::offcpu {

/// Makes a thread's samples add up to the CPU time that the kernel counted.
class CpuWeigher {
 public:
  enum class Source : std::uint8_t {
    kAllModes,  ///< Exact wherever the thread is.
    kUserMode,  ///< Blind while the thread is in the kernel.
    kStop,      ///< Takes a page fault for user mode.
  };

  /// `period` is the CPU time that is meant to pass between two samples.
  explicit CpuWeigher(Nanoseconds period);

  void add(const CpuPoint& point, Source source);

  /// Adds the samples of one interval. Time with no glimpse waits for the next interval, unless this is the last.
  void settle(const Usage& usage, bool is_last, StackTable& stacks, std::vector<Sample>& samples);

  /// Whether so much of the thread's time is in the kernel that a blind source would mislead.
  [[nodiscard]] bool needs_kernel_stacks() const;

 private:
  /// Time of one kind, and the glimpses that are to share it.
  struct Pool {
    Nanoseconds unplaced{};
    std::vector<CpuPoint> points;
    std::vector<CpuPoint> last_points;  ///< Stand in for what is left at the end.
  };

  [[nodiscard]] double share_of_kernel_in_calls() const;
  bool share_out(Pool& pool, ThreadId thread, bool is_last, std::vector<Sample>& samples) const;

  Nanoseconds longest_unplaced_;
  Pool in_calls_;
  Pool elsewhere_;
  std::vector<CpuPoint> blind_;
  bool is_exact_ = false;  ///< The latest glimpse came from `Source::kAllModes`.
  Usage recent_;
  // Of all intervals.
  Usage total_;
  double stops_ = 0;
  double stops_in_calls_ = 0;
};

/// Whether a sample stands for CPU time whose stack was never seen.
bool is_unseen_cpu(const StackTable& stacks, const Sample& sample);

}  // namespace causal::offcpu
