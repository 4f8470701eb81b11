// Signals. The program's handlers and stacks get the few changes that ticks need, and it is shown what it set.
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
  return (((action.sa_flags & SA_ONSTACK) != 0 ? ~mask : mask) & kTickBit) |
         (is_experimenting() ? mask & kSigsysMaskBit : 0);
}

template <class Change>
auto change_setting(int number, Change change) {
  before_signal_setting(number);
  const auto result = change();
  after_signal_setting();
  return result;
}

ucontext_t* with_ticks(ucontext_t* context) {
  if (context != nullptr && (context->uc_sigmask.__val[0] & kTickBit) != 0) context->uc_sigmask.__val[0] &= ~kTickBit;
  return context;
}

void abandon_call(Thread& thread) {
  if (is_experimenting() && thread.stretching.clock.is_in_call()) thread.stretching.clock.abandon_call();
  thread.slot->wait_kind.store(WaitKind::kNone, kRelaxed);
  thread.vacate();
}

}  // namespace

WRAPPER(int, sigaction, (int number, const Action* action, Action* previous)) {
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
  return change_setting(number, [=] { return real_signal(number, handler); });
}

WRAPPER(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
  return change_setting(number, [=] { return real___sysv_signal(number, handler); });
}

WRAPPER(int, sigaltstack, (const stack_t* stack, stack_t* previous)) {
  if (locals.thread == nullptr || !owns_tick_signal()) return real_sigaltstack(stack, previous);
  const long result = change_setting(0, [&] { return exchange_program_stack(*locals.thread, stack, previous); });
  if (result != 0) errno = static_cast<int>(-result);
  return result == 0 ? 0 : -1;
}

/// Only a mask that was filled by hand has the tick's bit. libc takes it out of all masks but these.
WRAPPER(int, setcontext, (ucontext_t * next)) { return real_setcontext(with_ticks(next)); }
WRAPPER(int, swapcontext, (ucontext_t * own, ucontext_t* next)) { return real_swapcontext(own, with_ticks(next)); }

/// A handler that jumps out leaves behind the call, or the pause, that it interrupted.
#define JUMP_WRAPPER(name)                                      \
  WRAPPER(void, name, (void* buffer, int value)) {              \
    if (locals.thread != nullptr) abandon_call(*locals.thread); \
    real_##name(buffer, value);                                 \
  }

JUMP_WRAPPER(siglongjmp)
JUMP_WRAPPER(longjmp)
JUMP_WRAPPER(__longjmp_chk)

ALIAS(_longjmp, longjmp)
ALIAS(__sigaction, sigaction)
ALIAS(bsd_signal, signal)
ALIAS(ssignal, signal)
ALIAS(sysv_signal, __sysv_signal)

}  // namespace causal::runtime
