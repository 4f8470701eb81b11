#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/process/perf_event.h"

namespace causal::program {

/// Counts how often an instruction is reached, with hardware breakpoints.
class BreakpointCounter {
 public:
  /// The processor has no more registers for them.
  static constexpr std::size_t kMaxAddresses = 4;

  /// What a hit costs on this machine, as measured on ourselves. Zero where breakpoints are not allowed.
  static Nanoseconds measure_cost();

  /// Covers the thread, and the threads and forks that it starts from now on. False if it is refused.
  bool watch(int tid, std::uint64_t address);
  /// The hits since the last call.
  std::uint64_t take();
  void clear();

 private:
  std::vector<std::unique_ptr<process::PerfEvent>> events_;
  std::uint64_t taken_ = 0;
};

}  // namespace causal::program
