#pragma once

#include "libcausal/speedup/host.h"

namespace causal::speedup {

struct Lap {
  Nanos on_cpu = 0;
  Nanos off_cpu = 0;
};

/// Splits a thread's time into laps on and off the CPU.
class Stopwatch {
 public:
  void reset(Host auto& host) {
    cpu_ = host.cpu_time();
    mark_ = host.now();
  }

  /// The end of the last lap.
  [[nodiscard]] Nanos mark() const { return mark_; }

  /// A lap that is known to be on the CPU. Returns its length.
  Nanos run_until(Nanos time) {
    const Nanos length = std::max<Nanos>(0, time - mark_);
    mark_ += length;
    cpu_ += length;
    return length;
  }

  /// A lap that ends at `time`, which is now or a moment ago. One shorter than `trusted` is taken to be on the CPU.
  Lap lap_until(Host auto& host, Nanos time, Nanos trusted) {
    const Nanos length = time - mark_;
    if (length < trusted) return {run_until(time), 0};
    // The clock is read first: reading the CPU clock makes the scheduler notice that our turn is over.
    const Nanos since = host.now() - time;
    const Nanos cpu = host.cpu_time() - since;
    const Nanos absence = std::min(length - (cpu - cpu_), length);
    cpu_ = cpu;
    mark_ = time;
    return absence < kShortestAbsence ? Lap{length, 0} : Lap{length - absence, absence};
  }

 private:
  Nanos mark_;
  Nanos cpu_;  ///< What the CPU clock is taken to have read at `mark_`.
};

}  // namespace causal::speedup
