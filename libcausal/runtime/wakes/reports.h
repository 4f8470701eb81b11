// Tells the profiler of as many wakes as it can afford to store, and leaves trails for the rest.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// For a call that the thread is about to make, and that may wake another.
protocol::Stamp make_stamp(Thread& thread, Nanos time, protocol::Stamp::Kind kind = protocol::Stamp::Kind::kCall);

/// `call` gives the report its stack. Null for the start of a thread.
void note_wake(Thread& thread, const EndedWait& wait, const Call* call);
/// For the start or end of a process, which is always reported.
void report_wake(Thread& thread, const EndedWait& wait);

/// The path of a slow request must be known up to its end.
void note_request_end(Thread& thread, Nanos began, Nanos ended);

}  // namespace causal::runtime
