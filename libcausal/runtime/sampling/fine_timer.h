// A timer for ticks that are microseconds apart, which needs no permission.
//
// It runs on the real clock, so its signal could cut a system call short. While it is armed, the kernel's syscall user
// dispatch therefore stops every call before it begins, with SIGSYS. We disarm the timer and let the call start again.
// The kernel kills a thread that has SIGSYS blocked then, so wherever that could be, the timer is not used.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

#include "libcausal/runtime/system.h"

namespace causal::runtime {

struct Thread;

struct FineTimer {
  int id;
  bool exists;
  std::atomic<bool> is_armed;
  bool unblocked_sigsys;      ///< The program had it blocked, and gets that back when the timer is disarmed.
  volatile char stops_calls;  ///< The kernel reads it at each system call.
  ucontext_t* handled;        ///< What our handler has interrupted, while one runs.
  std::uint64_t judged;       ///< The epoch and the signal settings that `is_safe` holds for.
  bool is_safe;
};

/// False where the timer cannot be had, or would not be safe.
bool arm_fine_timer(Thread& thread, Nanos time);
void disarm_fine_timer(Thread& thread);
/// For a tick that came while the runtime was at work on the thread: it comes again soon, unless it is cancelled.
void put_off_fine_tick(Thread& thread);
/// The tick has come.
void note_fine_tick(Thread& thread);

void delete_fine_timer(Thread& thread);
/// Neither the timer nor the dispatch survives a `fork`.
void forget_fine_timers(Thread* thread);

/// Our handlers run between these two. The second returns from the signal itself if calls are being stopped.
void enter_handler(Thread& thread, ucontext_t& context);
void leave_handler(Thread& thread);

/// Call before the program sets or reads the action of a signal, or changes its alternate stack. 0 for the latter.
void before_signal_setting(int number);
void after_signal_setting();

}  // namespace causal::runtime
