// Keeps the tick signal out of the program's masks and handlers, while showing the program what it set.
#include <csignal>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

using Action = struct sigaction;

constexpr unsigned long kSigsysMaskBit = 1UL << (SIGSYS - 1);

/// For each signal, the bits of its handler's mask that are not as the program set them.
std::atomic<unsigned long> changed_in_mask[NSIG];

unsigned long bits_to_change(const Action& action) {
  const unsigned long mask = action.sa_mask.__val[0];
  // A small alternate stack has no room for a tick's frame on top of the handler's own. For SIGSYS see fine_timer.h.
  return ((action.sa_flags & SA_ONSTACK) != 0 ? ~mask & tick_bit() : 0) |
         (is_experimenting() ? mask & kSigsysMaskBit : 0);
}

template <class Change>
auto change_setting(int number, Change change) {
  before_signal_setting(number);
  const auto result = change();
  after_signal_setting();
  return result;
}

bool has_tick(const sigset_t* set) { return set != nullptr && (set->__val[0] & tick_bit()) != 0; }

void set_tick(sigset_t& set, bool present) { set.__val[0] = (set.__val[0] & ~tick_bit()) | (present ? tick_bit() : 0); }

bool is_ours(int number) { return number == tick_signal && ensure_started() && owns_tick_signal(); }

int change_mask(Real<int(int, const sigset_t*, sigset_t*)>& real, int how, const sigset_t* set, sigset_t* previous) {
  if (!owns_tick_signal()) return real(how, set, previous);
  const bool was_blocked = locals.program_blocks_ticks;
  const bool is_named = has_tick(set);
  sigset_t allowed;
  if (set != nullptr) {
    allowed.__val[0] = set->__val[0];  // The kernel reads no more than this word.
    if (how != SIG_UNBLOCK) set_tick(allowed, false);
  }
  const int result = real(how, set == nullptr ? nullptr : &allowed, previous);
  if (result != 0) return result;
  if (previous != nullptr) set_tick(*previous, was_blocked);
  if (set != nullptr && (how == SIG_SETMASK || is_named)) locals.program_blocks_ticks = is_named && how != SIG_UNBLOCK;
  if (!locals.program_blocks_ticks) deliver_held_signal();
  return 0;
}

sighandler_t set_handler(Real<sighandler_t(int, sighandler_t)>& real, int number, sighandler_t handler, int flags) {
  if (!is_ours(number) || handler == SIG_ERR) return change_setting(number, [&] { return real(number, handler); });
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  Action previous{};
  exchange_program_action(&action, &previous);
  return previous.sa_handler;
}

void abandon_call(Thread& thread) {
  if (is_experimenting() && thread.stretching.clock.is_in_call()) thread.stretching.clock.abandon_call();
  thread.slot->wait_kind.store(WaitKind::kNone, kRelaxed);
  thread.vacate();
}

/// `wait()` returns a signal's number or -1.
template <class Wait>
[[gnu::always_inline]] inline int await_signal(const Call& call, const sigset_t* set, siginfo_t* info, Wait wait) {
  if (!owns_tick_signal() || !has_tick(set)) return around(call, wait);
  set_waiting_for_signal(true);
  siginfo_t ignored;
  const int number = take_held_signal(info == nullptr ? ignored : *info) ? tick_signal : around(call, wait);
  set_waiting_for_signal(false);
  return number;
}

}  // namespace

WRAPPER(int, sigaction, (int number, const Action* action, Action* previous)) {
  if (is_ours(number)) {
    exchange_program_action(action, previous);
    return 0;
  }
  if (!owns_tick_signal() || number <= 0 || number >= NSIG) return real_sigaction(number, action, previous);
  const unsigned long changed = action == nullptr ? 0 : bits_to_change(*action);
  Action guarded;
  if (changed != 0) (guarded = *action).sa_mask.__val[0] ^= changed;
  const int result =
      change_setting(number, [&] { return real_sigaction(number, changed != 0 ? &guarded : action, previous); });
  if (result != 0) return result;
  if (previous != nullptr) previous->sa_mask.__val[0] ^= changed_in_mask[number].load(kRelaxed);
  if (action != nullptr) changed_in_mask[number].store(changed, kRelaxed);
  return 0;
}

WRAPPER(sighandler_t, signal, (int number, sighandler_t handler)) {
  return set_handler(real_signal, number, handler, SA_RESTART);
}

WRAPPER(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
  return set_handler(real___sysv_signal, number, handler, static_cast<int>(SA_RESETHAND | SA_NODEFER));
}

WRAPPER(int, sigprocmask, (int how, const sigset_t* set, sigset_t* previous)) {
  return change_mask(real_sigprocmask, how, set, previous);
}

WRAPPER(int, pthread_sigmask, (int how, const sigset_t* set, sigset_t* previous)) {
  return change_mask(real_pthread_sigmask, how, set, previous);
}

WRAPPER(int, sigpending, (sigset_t * set)) {
  const int result = real_sigpending(set);
  if (result == 0 && owns_tick_signal()) set_tick(*set, has_held_signal());
  return result;
}

WRAPPER(int, signalfd, (int descriptor, const sigset_t* wanted, int flags)) {
  if (wanted != nullptr) leave_signal_to_program(*wanted);
  return real_signalfd(descriptor, wanted, flags);
}

WRAPPER(int, kill, (pid_t pid, int number)) {
  return around(CALL(kill, .kind = WaitKind::kOther, .object = kAnyDescriptor, .wakes = true),
                [=] { return real_kill(pid, number); });
}

WRAPPER(int, sigaltstack, (const stack_t* stack, stack_t* previous)) {
  if (locals.thread == nullptr || !owns_tick_signal()) return real_sigaltstack(stack, previous);
  const long result = change_setting(0, [&] { return exchange_program_stack(*locals.thread, stack, previous); });
  if (result != 0) errno = static_cast<int>(-result);
  return result == 0 ? 0 : -1;
}

WRAPPER(int, sigsuspend, (const sigset_t* mask)) {
  const bool was_blocked = locals.program_blocks_ticks;
  locals.program_blocks_ticks = has_tick(mask);
  if (!has_tick(mask) && has_held_signal()) {
    hold_ticks();  // The signal is then pending for real, and ends the wait.
    deliver_held_signal();
  }
  const int result = around(CALL(sigsuspend, .kind = WaitKind::kCondition), [=] { return real_sigsuspend(mask); });
  locals.program_blocks_ticks = was_blocked;
  release_ticks();
  return result;
}

/// A handler that jumps out leaves behind the call, or the pause, that it interrupted.
#define JUMP_WRAPPER(name)                                      \
  WRAPPER(void, name, (void* buffer, int value)) {              \
    if (locals.thread != nullptr) abandon_call(*locals.thread); \
    real_##name(buffer, value);                                 \
  }

JUMP_WRAPPER(siglongjmp)
JUMP_WRAPPER(longjmp)
JUMP_WRAPPER(__longjmp_chk)

WRAPPER(int, sigwaitinfo, (const sigset_t* set, siginfo_t* info)) {
  return await_signal(CALL(sigwaitinfo, .kind = WaitKind::kCondition), set, info,
                      [=] { return real_sigwaitinfo(set, info); });
}

WRAPPER(int, sigtimedwait, (const sigset_t* set, siginfo_t* info, const timespec* timeout)) {
  return await_signal(CALL(sigtimedwait, .kind = WaitKind::kCondition), set, info,
                      [=] { return real_sigtimedwait(set, info, timeout); });
}

WRAPPER(int, sigwait, (const sigset_t* set, int* number)) {
  int error = 0;
  const int taken = await_signal(CALL(sigwait, .kind = WaitKind::kCondition), set, nullptr, [&] {
    error = real_sigwait(set, number);
    return error == 0 ? *number : -1;
  });
  if (error == 0) *number = taken;
  return error;
}

}  // namespace causal::runtime
