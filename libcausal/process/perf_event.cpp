#include "libcausal/process/perf_event.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace causal::process {

PerfEvent::PerfEvent(perf_event_attr attributes, int tid) {
  attributes.size = sizeof attributes;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.exclude_hv = 1;
  file_ = Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

std::uint64_t PerfEvent::count() const {
  struct {
    std::uint64_t value, enabled, running;
  } reading{};
  if (!is_open() || read(file_.get(), &reading, sizeof reading) != sizeof reading || reading.running == 0) return 0;
  return static_cast<std::uint64_t>(static_cast<double>(reading.value) * reading.enabled / reading.running);
}

}  // namespace causal::process
