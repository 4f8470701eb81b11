// An interpreter's event loop keeps many timers by the real clock, and runs other tasks meanwhile. So its waits cannot
// be stretched as they expire. Each timer is set later instead, and never fires early.
#pragma once

#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// For a thread that has entered the call which reads the clock. Returns what to add to the reading.
Nanos stretch_loop_timer(Thread& thread, const LoopTimer& timer);

/// A loop's poll waits for a timer that is stretched already, rounded up to milliseconds. This is the timeout that it
/// would have had in virtual time, to be stretched like any other.
int virtual_poll_timeout(int milliseconds);

/// An interpreter turns a sleep into a deadline before it lets go of its lock, which is where a thread takes its pause.
/// So the pauses since it read the clock are added to the deadline, once.
void note_reading();
Nanos paused_since_reading();

}  // namespace causal::runtime
