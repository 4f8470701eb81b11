// Finds who ended a wait. Each call that may wake leaves a stamp before it does. A thread that has slept takes the
// last stamp that another left meanwhile on what it waited for. Where there is none, it names nobody.
#pragma once

#include "libcausal/runtime/wakes/stamps.h"

namespace causal::runtime {

void begin_trace(Thread& thread, const Call& call);
/// Returns the waker, or 0.
int end_trace(Thread& thread, const Call& call);

/// For a descriptor that libc is about to close.
void trace_closing(int descriptor);

}  // namespace causal::runtime
