#include "wallclock/usage/hardware_counter.h"

#include <algorithm>

#include "libcausal/process/proc_file.h"

namespace causal::wallclock {

std::vector<std::uint64_t> configs_by_kind_of_core(std::uint64_t event, const std::filesystem::path& devices) {
  constexpr int kTypeShift = 32;  // PERF_PMU_TYPE_SHIFT, which older headers lack.
  std::vector<std::uint64_t> configs;
  std::error_code error;
  for (const std::filesystem::directory_entry& device : std::filesystem::directory_iterator(devices, error)) {
    // Only the counters of cores list theirs under this name.
    if (process::read_whole(device.path() / "cpus").empty()) continue;
    configs.push_back(process::leading_number(process::read_whole(device.path() / "type")) << kTypeShift | event);
  }
  return configs.size() > 1 ? configs : std::vector{event};
}

HardwareCounter::HardwareCounter(std::uint64_t event, int tid) {
  static const std::vector<std::uint64_t> kinds = configs_by_kind_of_core(0, "/sys/bus/event_source/devices");
  for (const std::uint64_t kind : kinds) {
    perf_event_attr attributes{.type = PERF_TYPE_HARDWARE, .config = kind | event};
    attributes.exclude_kernel = 1;
    events_.emplace_back(attributes, tid);
  }
  // No count is better than that of some cores taken for all.
  if (!std::ranges::all_of(events_, &process::PerfEvent::is_open)) events_.clear();
}

std::uint64_t HardwareCounter::count() const {
  std::vector<process::PerfEvent::Reading> readings(events_.size());
  std::ranges::transform(events_, readings.begin(), &process::PerfEvent::read);
  return process::scaled_total(readings);
}

}  // namespace causal::wallclock
