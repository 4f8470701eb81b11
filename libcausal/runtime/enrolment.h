// Whether a profiler has the thread. One that none has is idle: wrappers let its calls pass, and its ticks are rare.
//
// Threads find out for themselves, at a call or a tick. So nobody signals a blocked thread, and a profiler that is
// killed leaves nothing to undo. All functions that take a thread need it to be marked busy.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// For a thread that has just begun, or has survived a `fork`.
void enrol_newborn(Thread& thread, const Birth& birth);
/// Enrols the thread with a profiler that has come, or leaves it idle if the profiler has gone.
void change_enrolment(Thread& thread);

/// The quick test of an idle program's every call.
[[gnu::always_inline]] inline bool stays_idle() {
  return locals.awaited_expiry != nullptr && locals.awaited_expiry->load(kRelaxed) <= locals.idle_since;
}

/// Says whether a profiler has the thread at `time`, which may be a while ago.
inline bool follow_profiler(Thread& thread, Nanos time) {
  if (!stays_idle() && (!thread.is_enrolled() || is_abandoned(time))) change_enrolment(thread);
  return thread.is_enrolled();
}

}  // namespace causal::runtime
