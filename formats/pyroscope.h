// Pyroscope takes pprof files, but by default refuses a large one whole.
#pragma once

#include "libcausal/profile/view.h"

namespace causal::formats {

struct PprofLimits {
  std::size_t samples = 16'000;
  std::size_t bytes = std::size_t{4} << 20;  ///< Before compression.
};

/// Gives up as little detail as makes the view fit: thread ids, then line numbers, then thread names, then the lightest
/// branches of the call tree. The total stays. A warning names what went, apart from the ids.
Profile fit_for_pyroscope(Profile profile, View view, const PprofLimits& limits = {});

}  // namespace causal::formats
