#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>

#include "libcausal/base/descriptor.h"

namespace causal::process {

/// A perf event on one thread. Where perf is forbidden, it is just not open.
class PerfEvent {
 public:
  static constexpr int kAnyCore = -1;

  struct Reading {
    std::uint64_t value = 0;
    std::uint64_t enabled = 0;  ///< Nanoseconds in which the thread ran.
    std::uint64_t running = 0;  ///< Those in which it had the counter.
  };

  PerfEvent(perf_event_attr attributes, int tid, int core = kAnyCore);

  [[nodiscard]] bool is_open() const { return file_.is_open(); }
  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] Reading read() const;
  /// Scaled up for the time in which other events had the counter.
  [[nodiscard]] std::uint64_t count() const;

 private:
  Descriptor file_;
};

/// The total of events that take turns to count one thing, scaled up for the time in which none of them did.
std::uint64_t scaled_total(std::span<const PerfEvent::Reading> readings);

}  // namespace causal::process
