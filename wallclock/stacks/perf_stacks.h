#pragma once

#include <functional>

#include "libcausal/process/perf_event.h"
#include "wallclock/stacks/stack_snapshot.h"

namespace causal::wallclock {

/// Has the kernel copy a thread's stack at regular steps of its CPU time, which the thread cannot notice.
class PerfStacks {
 public:
  PerfStacks(int tid, Nanoseconds period);
  PerfStacks(const PerfStacks&) = delete;
  PerfStacks& operator=(const PerfStacks&) = delete;
  ~PerfStacks();

  /// False where perf is forbidden, or its share of locked memory is used up.
  [[nodiscard]] bool works() const { return control_ != nullptr; }
  /// An ordinary user gets no sample while the thread is in the kernel.
  [[nodiscard]] bool sees_kernel() const { return sees_kernel_; }

  void drain(const std::function<void(StackSnapshot&)>& take);

 private:
  void copy_out(std::uint64_t position, std::span<std::byte> bytes) const;

  int tid_;
  perf_event_mmap_page* control_ = nullptr;
  bool sees_kernel_ = true;
};

}  // namespace causal::wallclock
