#include "libcausal/runtime/sampling/tick_signal.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include <cerrno>

#include "libcausal/runtime/sampling/ticks.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {

int tick_signal = protocol::kTickSignal;

namespace {

bool handler_installed = false;
/// The program writes the entry that is not in use, so that a handler never sees half of a change.
struct sigaction program_actions[2];
std::atomic<unsigned> action_in_use{0};

siginfo_t held_info;
std::atomic<bool> is_held{false};
std::atomic<int> waiting_tid{0};

std::uint64_t first_word(const sigset_t& set) { return set.__val[0]; }

std::uint64_t change_mask(int how, std::uint64_t mask) {
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, how, &mask, &previous, sizeof mask);
  return previous;
}

void hold_for_program(const siginfo_t& info) {
  held_info = info;
  is_held.store(true);
  if (const int tid = waiting_tid.load(); tid != 0 && kernel(SYS_tgkill, process.pid, tid, tick_signal) == 0) {
    is_held.store(false);
  }
}

void pass_to_program(siginfo_t* info, ucontext_t* context) {
  const struct sigaction action = program_actions[action_in_use.load() % 2];
  if (locals.program_blocks_ticks) return hold_for_program(*info);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if ((action.sa_flags & SA_RESETHAND) != 0) {
    const struct sigaction by_default {};
    exchange_program_action(&by_default, nullptr);
  }
  change_mask(SIG_SETMASK, first_word(context->uc_sigmask) | first_word(action.sa_mask) | tick_bit());
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(tick_signal, info, context);
  action.sa_handler(tick_signal);
}

bool is_on(const stack_t& stack, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(stack.ss_sp) < stack.ss_size;
}

void on_signal(int /*number*/, siginfo_t* info, void* address) {
  auto& context = *static_cast<ucontext_t*>(address);
  const void* const cookie = info->si_code == SI_TIMER ? info->si_value.sival_ptr : nullptr;
  const Handler handler = cookie == tick_cookie()        ? take_timer_tick
                          : cookie == fine_tick_cookie() ? take_fine_tick
                          : info->si_code == POLL_IN     ? take_perf_tick
                                                         : nullptr;
  if (locals.thread != nullptr) {
    const Handler disarm = [](Thread& thread, ucontext_t& /*context*/) { disarm_fine_timer(thread); };
    run_handler(*locals.thread, context, handler != nullptr ? handler : disarm);
  }
  if (handler == nullptr) pass_to_program(info, &context);
}

bool set_real_action(const struct sigaction* action, struct sigaction* previous) {
  // libc's own: ThreadSanitizer's would put the signal off.
  static decltype(&sigaction) libc_sigaction;
  if (libc_sigaction == nullptr)
    libc_sigaction = reinterpret_cast<decltype(&sigaction)>(dlvsym(RTLD_NEXT, "sigaction", processor::kBaseVersion));
  return libc_sigaction != nullptr && libc_sigaction(tick_signal, action, previous) == 0;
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

void* tick_cookie() { return &handler_installed; }
bool owns_tick_signal() { return handler_installed; }
void hold_ticks() {
  if (handler_installed) change_mask(SIG_BLOCK, tick_bit());
}
void release_ticks() {
  if (handler_installed) change_mask(SIG_UNBLOCK, tick_bit());
}

void install_tick_handler() {
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  action.sa_mask.__val[0] = ~0UL;  // Unlike sigfillset, this holds cancellation back too.
  handler_installed = set_real_action(&action, &program_actions[action_in_use.load() % 2]);
  locals.program_blocks_ticks = (change_mask(SIG_BLOCK, 0) & tick_bit()) != 0;
}

void leave_signal_to_program(const sigset_t& wanted) {
  constexpr std::uint64_t kSpareBit = 1ULL << (protocol::kSpareTickSignal - 1);
  Thread* const thread = locals.thread;
  if (!handler_installed || (first_word(wanted) & (tick_bit() | kSpareBit)) != tick_bit() || tick_bit() == kSpareBit)
    return;
  if (thread == nullptr || process.has_started_threads || !is_own_process() || !thread->try_occupy()) return;
  delete_fine_timer(*thread);
  thread->stretching.clock.lose_tick();
  stop_ticks(*thread);
  const std::uint64_t mask = change_mask(SIG_SETMASK, ~0ULL) | (locals.program_blocks_ticks ? tick_bit() : 0);
  set_real_action(&program_actions[action_in_use.load() % 2], nullptr);
  deliver_held_signal();
  tick_signal = protocol::kSpareTickSignal;
  install_tick_handler();
  locals.program_blocks_ticks = (mask & kSpareBit) != 0;
  change_mask(SIG_SETMASK, mask);
  start_ticks(*thread);
  thread->vacate();
}

void exchange_program_action(const struct sigaction* action, struct sigaction* previous) {
  const unsigned in_use = action_in_use.load();
  const struct sigaction old = program_actions[in_use % 2];
  if (action != nullptr && is_own_process()) {
    program_actions[(in_use + 1) % 2] = *action;
    action_in_use.store(in_use + 1);
  }
  if (previous != nullptr) *previous = old;
}

bool has_held_signal() { return is_held.load(kRelaxed); }

bool take_held_signal(siginfo_t& info) {
  if (!has_held_signal() || !is_held.exchange(false)) return false;
  info = held_info;
  return true;
}

void deliver_held_signal() {
  siginfo_t info;
  if (take_held_signal(info)) kernel(SYS_rt_tgsigqueueinfo, kernel(SYS_getpid), kernel(SYS_gettid), tick_signal, &info);
}

void set_waiting_for_signal(bool waiting) {
  int tid = static_cast<int>(kernel(SYS_gettid));
  if (waiting) return waiting_tid.store(tid);
  waiting_tid.compare_exchange_strong(tid, 0);
}

void install_signal_stack(Thread& thread) {
  const stack_t own = thread.signal_stack();
  kernel(SYS_sigaltstack, nullptr, &thread.program_signal_stack);
  if (handler_installed && (thread.program_signal_stack.ss_flags & SS_DISABLE) != 0) kernel(SYS_sigaltstack, &own);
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
  const std::uint64_t mask = change_mask(SIG_BLOCK, tick_bit());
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
