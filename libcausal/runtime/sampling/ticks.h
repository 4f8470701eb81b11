// Ticks become weighted samples.
//
// Every thread has a timer on its CPU clock. That needs no permission and sees time in the kernel, but it fires only
// on the scheduler's ticks. Where it may, the profiler adds a perf event, which is faster but blind to the kernel; the
// timer then stands for kernel time alone.
#pragma once

#include <ucontext.h>

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// A timer whose signals go to the thread as ticks, marked with `cookie`.
bool create_tick_timer(const Thread& thread, clockid_t clock, void* cookie, int& timer);

void start_ticks(Thread& thread);
/// Sets their rate, for a thread that has been enrolled or left idle.
void schedule_ticks(Thread& thread);
void stop_ticks(Thread& thread);
void take_timer_tick(Thread& thread, ucontext_t& context);
void take_perf_tick(Thread& thread, ucontext_t& context);
void take_fine_tick(Thread& thread, ucontext_t& context);

/// Sends the thread's captured stack.
void send_sample(const Thread& thread, protocol::RecordHeader header);

}  // namespace causal::runtime
