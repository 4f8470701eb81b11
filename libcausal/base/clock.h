#pragma once

#include <chrono>

#include "libcausal/base/units.h"

namespace causal::inline base {

/// The clock that the runtime stamps its records with.
inline Nanoseconds monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace causal::base
