#pragma once

#include <ostream>

#include "libcausal/profile/view.h"

namespace causal::formats {

/// A time line in the trace-event JSON that Perfetto opens: each thread's stacks as nested slices, then an arrow for
/// each wake, requests, progress and experiments. Throws `Error` for a profile that has no times.
void write_trace(const Profile& profile, View view, std::ostream& out);

}  // namespace causal::formats
