#include "libcausal/process/perf_event.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace causal::process {

PerfEvent::PerfEvent(perf_event_attr attributes, int tid, int core) {
  attributes.size = sizeof attributes;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.exclude_hv = 1;
  file_ = Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, core, -1, PERF_FLAG_FD_CLOEXEC)));
}

PerfEvent::Reading PerfEvent::read() const {
  Reading reading;
  return is_open() && ::read(file_.get(), &reading, sizeof reading) == sizeof reading ? reading : Reading{};
}

std::uint64_t PerfEvent::count() const {
  const Reading reading = read();
  return scaled_total({&reading, 1});
}

std::uint64_t scaled_total(std::span<const PerfEvent::Reading> readings) {
  PerfEvent::Reading total;
  for (const PerfEvent::Reading& reading : readings) {
    total = {total.value + reading.value, std::max(total.enabled, reading.enabled), total.running + reading.running};
  }
  if (total.running == 0 || total.running >= total.enabled) return total.value;
  return static_cast<std::uint64_t>(static_cast<double>(total.value) * total.enabled / total.running);
}

}  // namespace causal::process
