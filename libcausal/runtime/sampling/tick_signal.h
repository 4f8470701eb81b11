// The signal that carries our ticks, and the stack that it is handled on. We share the first with glibc, and the second
// with the program, which is shown what it would see without us.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

#include "libcausal/protocol/shared.h"

namespace causal::runtime {

struct Thread;

/// Its bit in the first word of a mask.
constexpr std::uint64_t kTickBit = 1ULL << (protocol::kTickSignal - 1);

/// The kernel's own form of `struct sigaction`.
struct KernelAction {
  void* handler;
  unsigned long flags;
  void* restorer;
  std::uint64_t mask;
};

KernelAction action_of(int number);
bool set_action(int number, const KernelAction& action);
inline bool has_handler(const KernelAction& action) { return action.handler > reinterpret_cast<void*>(SIG_IGN); }

void install_tick_handler();
bool owns_tick_signal();
/// glibc installs its handler when it first needs one, and that ignores ticks. Call after whatever may have led to
/// that: ours then goes in front again, and passes glibc's signals on.
void retake_tick_signal();

/// The body of a signal handler of ours, which `run_handler` runs on the thread's signal stack. That may not return.
using Handler = void (*)(Thread& thread, ucontext_t& context);
void run_handler(Thread& thread, ucontext_t& context, Handler handler);

/// Blocks and unblocks the signal.
void hold_ticks();
void release_ticks();
/// Before `exec`: the next program may have no handler for those that wait.
void discard_pending_ticks();

void install_signal_stack(Thread& thread);
/// False if the thread is running on it.
bool remove_signal_stack(Thread& thread);
/// `sigaltstack`. A failure is the negated error number.
long exchange_program_stack(Thread& thread, const stack_t* stack, stack_t* previous);

/// Mark the signals of the calling thread's two timers as ours.
void* tick_cookie();
void* fine_tick_cookie();

}  // namespace causal::runtime
