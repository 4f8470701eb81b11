#pragma once

#include <ostream>

#include "libcausal/profile/view.h"

namespace causal::formats {

/// The "processed" JSON of Firefox Profiler: each thread's weighted samples, with markers for wakes, requests,
/// progress and experiments. Samples that have no times are laid end to end.
void write_firefox(const Profile& profile, View view, std::ostream& out);

}  // namespace causal::formats
