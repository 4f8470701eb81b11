#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "libcausal/base/descriptor.h"

namespace causal::process {

/// A perf event on one thread. Where perf is forbidden, it is just not open.
class PerfEvent {
 public:
  PerfEvent(perf_event_attr attributes, int tid);

  [[nodiscard]] bool is_open() const { return file_.is_open(); }
  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// Scaled up for the time in which other events had the counter.
  [[nodiscard]] std::uint64_t count() const;

 private:
  Descriptor file_;
};

}  // namespace causal::process
