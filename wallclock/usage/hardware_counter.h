#pragma once

#include <filesystem>
#include <vector>

#include "libcausal/process/perf_event.h"

namespace causal::wallclock {

/// Counts a hardware event in one thread's user mode. On a hybrid processor each kind of core has counters of its own.
class HardwareCounter {
 public:
  HardwareCounter(std::uint64_t event, int tid);

  /// 0 where the machine has no counters.
  [[nodiscard]] std::uint64_t count() const;

 private:
  std::vector<process::PerfEvent> events_;
};

/// The `config` of a generic hardware event for each kind of core among `devices`, which is as
/// /sys/bus/event_source/devices.
std::vector<std::uint64_t> configs_by_kind_of_core(std::uint64_t event, const std::filesystem::path& devices);

}  // namespace causal::wallclock
