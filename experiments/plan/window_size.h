#pragma once

#include <cstdint>

#include "libcausal/base/units.h"

namespace causal::experiments {

/// Fixed before a pair runs, and the same for both of its windows.
struct WindowSize {
  std::uint64_t lead_in = 1;  ///< Visits that pass unmeasured after a change of speedup.
  std::uint64_t visits = 1;
};

constexpr int kMaxWashout = 4;

/// `interval` is the usual time between visits, and `latency` how long a change takes to show.
WindowSize size_window(Nanoseconds interval, Nanoseconds latency, std::uint64_t busy_threads, int washout);

/// Whether a pair at the next level would still end in tolerable time.
bool can_lengthen_washout(Nanoseconds interval, int washout);

}  // namespace causal::experiments
