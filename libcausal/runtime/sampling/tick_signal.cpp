#include "libcausal/runtime/sampling/tick_signal.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include <cerrno>

#include "libcausal/runtime/sampling/ticks.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {

namespace {

using protocol::kTickSignal;

KernelAction own_action;
std::atomic<void (*)(int, siginfo_t*, void*)> libc_handler;

std::uint64_t change_mask(int how, std::uint64_t mask) {
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, how, &mask, &previous, sizeof mask);
  return previous;
}

bool is_on(const stack_t& stack, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(stack.ss_sp) < stack.ss_size;
}

void take_last_perf_tick(Thread& thread, ucontext_t& context) {
  thread.slot->has_perf_ticks.store(false, kRelaxed);
  take_perf_tick(thread, context);
}

Handler handler_for(const siginfo_t& info) {
  if (info.si_code == POLL_IN) return take_perf_tick;
  if (info.si_code == POLL_HUP) return take_last_perf_tick;
  const void* const cookie = info.si_code == SI_TIMER ? info.si_value.sival_ptr : nullptr;
  return cookie == tick_cookie() ? take_timer_tick : cookie == fine_tick_cookie() ? take_fine_tick : nullptr;
}

void on_signal(int number, siginfo_t* info, void* address) {
  if (!processor::has_thread_locals()) return;
  auto& context = *static_cast<ucontext_t*>(address);
  const Handler handler = handler_for(*info);
  if (locals.thread != nullptr) {
    const Handler disarm = [](Thread& thread, ucontext_t& /*context*/) { disarm_fine_timer(thread); };
    run_handler(*locals.thread, context, handler != nullptr ? handler : disarm);
  }
  const auto next = libc_handler.load();
  if (handler != nullptr || next == nullptr) return;
  // It does not return if it cancels the thread.
  change_mask(SIG_SETMASK, context.uc_sigmask.__val[0] | kTickBit);
  next(number, info, address);
}

/// libc refuses to set the signal's action, so it sets another's for a moment: unwinders know its way back from a
/// handler.
bool learn_own_action() {
  // libc's own: ThreadSanitizer's would put the signal off.
  const auto libc_sigaction =
      reinterpret_cast<decltype(&sigaction)>(dlvsym(RTLD_NEXT, "sigaction", processor::kBaseVersion));
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  action.sa_mask.__val[0] = ~0UL;
  const KernelAction before = action_of(SIGSTKFLT);
  if (libc_sigaction == nullptr || libc_sigaction(SIGSTKFLT, &action, nullptr) != 0) return false;
  own_action = action_of(SIGSTKFLT);
  return set_action(SIGSTKFLT, before);
}

bool holds_our_handler(const stack_t& stack) {
  constexpr std::size_t kHandlerNeeds = 512;
  constexpr std::size_t kLargestUsualFrame = 3584;
  const std::size_t frame = getauxval(AT_MINSIGSTKSZ);
  // The kernel's figure allows for AMX state, which a program has only if it asks.
  return stack.ss_size >= (frame == 0 || frame > 8192 ? kLargestUsualFrame : frame) + kHandlerNeeds;
}

}  // namespace

void run_handler(Thread& thread, ucontext_t& context, Handler handler) {
  enter_handler(thread, context);
  auto run = [&] { handler(thread, context); };
  if (is_on(thread.signal_stack(), &run)) {
    run();
  } else {
    // The program's own alternate stack may have room for the kernel's frame and little else.
    causal_call_on_stack(
        &run, [](void* argument) { (*static_cast<decltype(run)*>(argument))(); }, &thread);
  }
  leave_handler(thread);
}

void* tick_cookie() { return &locals.thread; }
void* fine_tick_cookie() { return &locals.cheap_calls_left; }

KernelAction action_of(int number) {
  KernelAction action{};
  kernel(SYS_rt_sigaction, number, nullptr, &action, sizeof action.mask);
  return action;
}

bool set_action(int number, const KernelAction& action) {
  return kernel(SYS_rt_sigaction, number, &action, nullptr, sizeof action.mask) == 0;
}

bool owns_tick_signal() { return own_action.handler != nullptr; }

void install_tick_handler() {
  if (learn_own_action()) retake_tick_signal();
  if (action_of(kTickSignal).handler != own_action.handler) own_action = {};
}

void retake_tick_signal() {
  if (!owns_tick_signal()) return;
  const KernelAction present = action_of(kTickSignal);
  if (present.handler == own_action.handler) return;
  if (has_handler(present)) libc_handler.store(reinterpret_cast<decltype(libc_handler.load())>(present.handler));
  set_action(kTickSignal, own_action);
}

void hold_ticks() {
  if (owns_tick_signal()) change_mask(SIG_BLOCK, kTickBit);
}

void release_ticks() {
  if (owns_tick_signal()) change_mask(SIG_UNBLOCK, kTickBit);
}

void discard_pending_ticks() {
  const timespec no_wait{};
  while (owns_tick_signal() && kernel(SYS_rt_sigtimedwait, &kTickBit, nullptr, &no_wait, sizeof kTickBit) > 0) {
  }
}

void install_signal_stack(Thread& thread) {
  const stack_t own = thread.signal_stack();
  kernel(SYS_sigaltstack, nullptr, &thread.program_signal_stack);
  if (owns_tick_signal() && (thread.program_signal_stack.ss_flags & SS_DISABLE) != 0) kernel(SYS_sigaltstack, &own);
}

bool remove_signal_stack(Thread& thread) {
  stack_t current{};
  const stack_t none{.ss_flags = SS_DISABLE};
  kernel(SYS_sigaltstack, nullptr, &current);
  return current.ss_sp != thread.signal_stack().ss_sp || kernel(SYS_sigaltstack, &none) == 0;
}

long exchange_program_stack(Thread& thread, const stack_t* stack, stack_t* previous) {
  const stack_t own = thread.signal_stack();
  // Between the two changes below, a tick could land on a stack that is too small for it.
  const std::uint64_t mask = change_mask(SIG_BLOCK, kTickBit);
  stack_t old{};
  const long result = kernel(SYS_sigaltstack, stack, &old);
  if (old.ss_sp == own.ss_sp) old = thread.program_signal_stack;
  if (result == 0 && stack != nullptr && is_own_process()) {
    kernel(SYS_sigaltstack, nullptr, &thread.program_signal_stack);
    if (!holds_our_handler(thread.program_signal_stack)) kernel(SYS_sigaltstack, &own);
  }
  change_mask(SIG_SETMASK, mask);
  if (result == 0 && previous != nullptr) *previous = old;
  return result;
}

}  // namespace causal::runtime
