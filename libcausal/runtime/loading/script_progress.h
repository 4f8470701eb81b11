// Has an interpreter count the functions that `--progress` names. Under standby, the counting comes and goes with the
// profiler. The process hears of that at ticks, and since a quiet service has few of those, at calls too.
#pragma once

#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/stretching/call.h"

namespace causal::runtime {

void follow_searches(Occasion occasion, bool has_live_profiler);
void follow_searches_at(const Call& call);

}  // namespace causal::runtime
