// Joins the counting of Python's calls to the runtime.
#pragma once

#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/stretching/call.h"

namespace causal::runtime {

/// Call it once, before `main`.
void start_python_progress();

// Under standby, the counting comes and goes with the profiler. It hears of that at ticks, and since a quiet service
// has few of those, at calls too.

void follow_python_progress_at_tick(bool is_there);
void follow_python_progress_at(const Call& call);

}  // namespace causal::runtime
