#include "libcausal/runtime/sampling/fine_timer.h"

#include <sys/prctl.h>

#include <utility>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/sampling/ticks.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {
namespace {

constexpr std::uint64_t kSigsysBit = 1ULL << (SIGSYS - 1);
/// The kernel's `si_code` for a call that the dispatch stopped.
constexpr int kUserDispatch = 2;

std::atomic<int> armed_timers{0};
std::atomic<int> settings_in_progress{0};
std::atomic<std::uint32_t> settings_made{0};

void on_stopped_call(Thread& thread, ucontext_t& context) {
  processor::repeat_system_call(context);
  if (!thread.try_occupy()) return disarm_fine_timer(thread);
  stretch_before_unseen_call(thread, processor::program_counter(context));
  disarm_fine_timer(thread);
  thread.vacate();
}

void on_sigsys(int /*number*/, siginfo_t* info, void* context) {
  Thread* const thread = locals.thread;
  if (thread != nullptr && info->si_code == kUserDispatch)
    return run_handler(*thread, *static_cast<ucontext_t*>(context), on_stopped_call);
  // It is not ours, and the program has left it to end the process.
  if (thread != nullptr) thread->fine_timer.stops_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  set_action(SIGSYS, {});
  kernel(SYS_rt_tgsigqueueinfo, kernel(SYS_getpid), kernel(SYS_gettid), SIGSYS, info);
}

bool is_ours(const KernelAction& action) { return action.handler == reinterpret_cast<void*>(on_sigsys); }

/// A handler of the program's may begin at any time, and then make a call. SIGSYS must be able to come on top of it.
bool handlers_allow_sigsys(const Thread& thread) {
  constexpr std::size_t kRoomForTwoHandlers = 32 << 10;
  const stack_t& stack = thread.program_signal_stack;
  const bool is_cramped = (stack.ss_flags & SS_DISABLE) == 0 && stack.ss_size < kRoomForTwoHandlers;
  for (int number = 1; number < NSIG; ++number) {
    const KernelAction action = action_of(number);
    if (!has_handler(action) || number == protocol::kTickSignal || number == SIGSYS) continue;
    // Rust keeps a small stack in every thread, only to report a crash from.
    const bool reports_crash = number == SIGSEGV || number == SIGBUS;
    if ((action.mask & kSigsysBit) != 0 || (is_cramped && (action.flags & SA_ONSTACK) != 0 && !reports_crash))
      return false;
  }
  return true;
}

bool take_sigsys() {
  const KernelAction present = action_of(SIGSYS);
  if (present.handler != nullptr) return is_ours(present);
  KernelAction action = action_of(protocol::kTickSignal);
  action.handler = reinterpret_cast<void*>(on_sigsys);
  set_action(SIGSYS, action);
  return true;
}

bool create_timer(Thread& thread) {
  FineTimer& timer = thread.fine_timer;
  const AddressRange code = process.own_code;
  return timer.exists = kernel(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, code.begin,
                               code.end - code.begin, &timer.stops_calls) == 0 &&
                        create_tick_timer(thread, CLOCK_MONOTONIC, fine_tick_cookie(), timer.id);
}

/// Settings can also change past our wrappers, so each window looks at them anew.
bool is_safe(Thread& thread) {
  FineTimer& timer = thread.fine_timer;
  if (settings_in_progress.load() != 0) return false;
  const std::uint64_t state = (std::uint64_t{settings_made.load()} << 32) | thread.stretching.clock.experiment().epoch;
  if (timer.judged == state) return timer.is_safe;
  if (!is_own_process()) return false;
  timer.judged = state;
  timer.is_safe = processor::can_stop_calls() && handlers_allow_sigsys(thread) &&
                  (timer.exists || create_timer(thread)) && take_sigsys();
  if (!timer.is_safe) process.shared->losses.fine_ticks.store(1, kRelaxed);
  return timer.is_safe;
}

/// Returns the mask as it was. Within a handler, the one that counts is that which its return brings back.
std::uint64_t change_mask(const FineTimer& timer, int how, std::uint64_t bits) {
  std::uint64_t before = 0;
  if (timer.handled == nullptr) return kernel(SYS_rt_sigprocmask, how, &bits, &before, sizeof bits), before;
  unsigned long& mask = timer.handled->uc_sigmask.__val[0];
  return std::exchange(mask, how == SIG_BLOCK ? mask | bits : mask & ~bits);
}

bool set_timer(const FineTimer& timer, Nanos time) {
  const itimerspec setting{.it_value = to_timespec(time)};
  return kernel(SYS_timer_settime, timer.id, TIMER_ABSTIME, &setting) == 0;
}

void let_calls_pass(FineTimer& timer) {
  timer.stops_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  if (std::exchange(timer.unblocked_sigsys, false)) change_mask(timer, SIG_BLOCK, kSigsysBit);
  armed_timers.fetch_sub(1);
}

void stop_timer(FineTimer& timer) {
  const bool was_armed = timer.is_armed.exchange(false, kRelaxed);
  set_timer(timer, 0);
  timer.stops_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  if (was_armed) let_calls_pass(timer);
}

}  // namespace

bool arm_fine_timer(Thread& thread, Nanos time) {
  FineTimer& timer = thread.fine_timer;
  disarm_fine_timer(thread);
  armed_timers.fetch_add(1);
  if (!is_safe(thread)) return let_calls_pass(timer), false;
  const std::uint64_t mask = change_mask(timer, SIG_UNBLOCK, kSigsysBit);
  timer.unblocked_sigsys = (mask & kSigsysBit) != 0;
  // Ticks are blocked in a handler that runs on a stack of the program's.
  if ((mask & kTickBit) != 0) return let_calls_pass(timer), false;
  timer.is_armed.store(true, kRelaxed);
  if (timer.handled == nullptr) timer.stops_calls = SYSCALL_DISPATCH_FILTER_BLOCK;
  // A signal's handler may have made a call just before, and so have disarmed it.
  if (set_timer(timer, time) && timer.is_armed.load(kRelaxed)) return true;
  stop_timer(timer);
  return false;
}

void disarm_fine_timer(Thread& thread) {
  if (thread.fine_timer.is_armed.load(kRelaxed)) stop_timer(thread.fine_timer);
}

void put_off_fine_tick(Thread& thread) {
  constexpr Nanos kDelay = 50 * kMicrosecond;
  if (thread.fine_timer.is_armed.load(kRelaxed)) set_timer(thread.fine_timer, now() + kDelay);
}

void note_fine_tick(Thread& thread) {
  if (thread.fine_timer.is_armed.exchange(false, kRelaxed)) let_calls_pass(thread.fine_timer);
}

void delete_fine_timer(Thread& thread) {
  disarm_fine_timer(thread);
  FineTimer& timer = thread.fine_timer;
  if (std::exchange(timer.judged, 0) != 0) kernel(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF);
  if (std::exchange(timer.exists, false)) kernel(SYS_timer_delete, timer.id);
}

void forget_fine_timers(Thread* thread) {
  armed_timers.store(0);
  settings_in_progress.store(0);
  if (thread == nullptr) return;
  thread->fine_timer.exists = false;
  thread->fine_timer.judged = 0;
}

void enter_handler(Thread& thread, ucontext_t& context) {
  thread.fine_timer.stops_calls = SYSCALL_DISPATCH_FILTER_ALLOW;
  thread.fine_timer.handled = &context;
}

void leave_handler(Thread& thread) {
  FineTimer& timer = thread.fine_timer;
  ucontext_t* const context = std::exchange(timer.handled, nullptr);
  if (!timer.is_armed.load(kRelaxed)) return;
  timer.stops_calls = SYSCALL_DISPATCH_FILTER_BLOCK;
  // libc's return is a system call from outside our code.
  processor::return_from_signal(*context);
}

void before_signal_setting(int number) {
  settings_in_progress.fetch_add(1);
  if (!is_experimenting()) return;
  if (locals.thread != nullptr) disarm_fine_timer(*locals.thread);
  if (number != SIGSYS || !is_ours(action_of(SIGSYS))) return;
  // Every timer is disarmed when its thread next runs. The limit is for one that a debugger holds.
  constexpr int kMostNaps = 10'000;
  for (int naps = 0; armed_timers.load() > 0 && is_own_process() && naps < kMostNaps; ++naps)
    sleep_for(100 * kMicrosecond);
  set_action(SIGSYS, {});
}

void after_signal_setting() {
  settings_made.fetch_add(1);
  settings_in_progress.fetch_sub(1);
}

}  // namespace causal::runtime
