// The signal that carries our ticks, and the stack that it is handled on. The program may use both itself: it is shown
// what it would see without us.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

namespace causal::runtime {

struct Thread;

extern int tick_signal;
/// Its bit in the first word of a mask.
inline std::uint64_t tick_bit() { return 1ULL << (tick_signal - 1); }

void install_tick_handler();

/// For a program that is about to read `wanted` from a signalfd. That gets only signals which are really blocked, so
/// the ticks move to another. They cannot once the process has several threads.
void leave_signal_to_program(const sigset_t& wanted);

/// The body of a signal handler of ours, which `run_handler` runs on the thread's signal stack. That may not return.
using Handler = void (*)(Thread& thread, ucontext_t& context);
void run_handler(Thread& thread, ucontext_t& context, Handler handler);

/// Blocks and unblocks the signal for real.
void hold_ticks();
void release_ticks();

void install_signal_stack(Thread& thread);
/// False if the thread is running on it.
bool remove_signal_stack(Thread& thread);

/// Whether the runtime has the signal, so that the functions below stand in for the kernel.
bool owns_tick_signal();

/// `sigaction` for the tick signal.
void exchange_program_action(const struct sigaction* action, struct sigaction* previous);

/// A signal that was not a tick, and came while the program believed it blocked.
bool has_held_signal();
bool take_held_signal(siginfo_t& info);
void deliver_held_signal();

/// Says that this thread is in `sigwait` for the signal, or no longer is.
void set_waiting_for_signal(bool waiting);

/// `sigaltstack`. A failure is the negated error number.
long exchange_program_stack(Thread& thread, const stack_t* stack, stack_t* previous);

/// Marks the timer's signals as ours.
void* tick_cookie();

}  // namespace causal::runtime
