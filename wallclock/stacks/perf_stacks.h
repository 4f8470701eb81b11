#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "libcausal/process/perf_event.h"
#include "wallclock/stacks/perf_ring.h"
#include "wallclock/stacks/stack_snapshot.h"

namespace causal::wallclock {

/// Takes a thread's registers, chains of calls and up to 60 KB of its stack, at each `period` of its CPU time.
perf_event_attr stack_event(Nanoseconds period, std::uint32_t stack_bytes, bool sees_kernel);
/// One sample of a `stack_event`. Nothing if the thread has no 64-bit registers, as while it ends.
std::optional<StackSnapshot> read_snapshot(const perf_event_header& header, PerfRing::Fields fields);

/// Has the kernel copy threads' stacks at regular steps of their CPU time, which they cannot notice.
///
/// An ordinary user may lock about one ring for each core. So the rings belong to the cores, and each thread has an
/// event on every core.
class PerfStacks {
 public:
  /// A thread is sampled while these live.
  using Events = std::vector<process::PerfEvent>;

  explicit PerfStacks(Nanoseconds period);
  PerfStacks(const PerfStacks&) = delete;
  PerfStacks& operator=(const PerfStacks&) = delete;
  ~PerfStacks();

  /// None where perf is forbidden, or descriptors are running out.
  Events watch(int tid);
  /// An ordinary user gets no sample while a thread is in the kernel.
  [[nodiscard]] bool sees_kernel() const { return sees_kernel_; }

  void drain(const std::function<void(StackSnapshot&)>& take);

 private:
  struct Ring;

  void open_rings();

  Nanoseconds period_;
  std::vector<std::unique_ptr<Ring>> rings_;
  bool has_tried_ = false;
  bool sees_kernel_ = true;
  bool names_kernel_ = false;
};

}  // namespace causal::wallclock
