#include "libcausal/runtime/sampling/ticks.h"

#include <utility>

#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/family.h"
#include "libcausal/runtime/loading/script_progress.h"
#include "libcausal/runtime/loading/standby_patches.h"
#include "libcausal/runtime/sampling/held_locks.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/unwind/unwind.h"

namespace causal::runtime {
namespace {

// The calling thread's CPU time as the scheduler's ticks have counted it: all of it, and the part in user mode.
// See MAKE_THREAD_CPUCLOCK in the kernel's posix-timers.h.
constexpr clockid_t kTickedTotalClock = -4;
constexpr clockid_t kTickedUserClock = -3;

struct Tick {
  Thread* thread;
  const ucontext_t* context;
  bool from_perf;
};

struct Weights {
  Nanos user = 0;
  Nanos kernel = 0;
};

Weights weigh(const Tick& tick) {
  if (tick.from_perf) return {.user = process.settings.period};
  TickState& ticks = tick.thread->ticks;
  const Nanos total = read_cpu_clock(kTickedTotalClock);
  const Nanos user = read_cpu_clock(kTickedUserClock);
  Weights weights{.user = std::max<Nanos>(0, user - ticks.ticked_user)};
  weights.kernel = std::max<Nanos>(0, total - ticks.ticked_total - weights.user);
  ticks.ticked_total = total;
  tick.thread->slot->ticked.store(total, kRelaxed);
  ticks.ticked_user = user;
  if (tick.thread->slot->has_perf_ticks.load(kRelaxed)) weights.user = 0;
  return weights;
}

/// Whether the tick fell due during a pause in the handler, and had to wait for its end.
bool was_held_up(const TickState& ticks, Nanos time) {
  constexpr Nanos kDeliveryTime = 20 * kMicrosecond;
  return time - ticks.pause_end < kDeliveryTime;
}

void capture(const Tick& tick) {
  capture_stack(unwind::registers_of(*tick.context), tick.thread->stack, tick.thread->captured);
  if (is_experimenting()) append_held_locks(*tick.thread, nullptr);
}

void send_samples(const Thread& thread, Weights weights, Nanos time) {
  using protocol::RecordKind;
  if (weights.user > 0) send_sample(thread, {.kind = RecordKind::kUserSample, .time = time, .value = weights.user});
  if (weights.kernel > 0)
    send_sample(thread, {.kind = RecordKind::kKernelSample, .time = time, .value = weights.kernel});
}

bool is_spinning(const CapturedStack& stack) {
  return stack.depth > 0 && process.shared->board.spin_loops.contains(stack.frames[0]);
}

void experiment_on(const Tick& tick, Weights weights, Nanos time) {
  Thread& thread = *tick.thread;
  if (thread.fine_timer.is_armed.load(kRelaxed) || was_held_up(thread.ticks, time) ||
      is_in_call(thread, unwind::registers_of(*tick.context).sp)) {
    return;
  }
  thread.stretching.clock.lose_tick();
  capture(tick);
  const Nanos whole = weights.user + weights.kernel;
  const Nanos paused_before = thread.slot->totals.paused.load(kRelaxed);
  const Nanos weight = stretch_at_tick(
      thread, {.time = time, .weight = whole, .stack = thread.captured.span(), .spins = is_spinning(thread.captured)});
  if (thread.slot->totals.paused.load(kRelaxed) != paused_before)
    thread.ticks.pause_end = thread.stretching.clock.now();
  const Nanos kernel = protocol::times(weight, static_cast<double>(weights.kernel) / static_cast<double>(whole));
  send_samples(thread, {weight - kernel, kernel}, time);
}

void take_tick(const Tick& tick) {
  Thread& thread = *tick.thread;
  const Nanos time = now();
  const Weights weights = weigh(tick);
  if (!thread.try_occupy()) return;
  const protocol::ThreadSlot* const slot = thread.slot;
  // A thread that has only just been enrolled has no time to show.
  const bool has_sample = follow_profiler(thread, time) && thread.slot == slot && weights.user + weights.kernel > 0;
  follow_patches(!is_abandoned(time));
  follow_searches(Occasion::kTick, !is_abandoned(time));
  if (has_sample && is_experimenting()) {
    experiment_on(tick, weights, time);
  } else if (has_sample) {
    capture(tick);
    send_samples(thread, weights, time);
  }
  thread.vacate();
}

}  // namespace

void send_sample(const Thread& thread, protocol::RecordHeader header) {
  header.tid = thread.tid;
  header.locks = thread.captured_locks;
  if (thread.captured.truncated) header.flags |= protocol::kTruncatedStack;
  send(header, thread.captured.span());
}

bool create_tick_timer(const Thread& thread, clockid_t clock, void* cookie, int& timer) {
  sigevent event{
      .sigev_value = {.sival_ptr = cookie}, .sigev_signo = protocol::kTickSignal, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = thread.tid;
  return kernel(SYS_timer_create, clock, &event, &timer) == 0;
}

void start_ticks(Thread& thread) {
  thread.ticks = {};
  thread.ticks.has_timer =
      owns_tick_signal() && create_tick_timer(thread, kTickedTotalClock, tick_cookie(), thread.ticks.timer);
  schedule_ticks(thread);
  if (thread.ticks.has_timer) release_ticks();
}

void schedule_ticks(Thread& thread) {
  // A thread that makes no call hears of a profiler this soon.
  constexpr Nanos kIdlePeriod = 50 * kMillisecond;
  TickState& ticks = thread.ticks;
  if (thread.is_enrolled()) {
    ticks.ticked_total = read_cpu_clock(kTickedTotalClock);
    ticks.ticked_user = read_cpu_clock(kTickedUserClock);
    thread.slot->ticked.store(ticks.ticked_total, kRelaxed);
    if (!ticks.has_timer) {
      process.shared->losses.threads.fetch_add(1, kRelaxed);
      report_untimed(thread.tid);
    }
  }
  if (!ticks.has_timer) return;
  // A random start gives a thread that lives for less than a period its fair chance of a sample.
  const Nanos period = thread.is_enrolled() ? process.settings.period : kIdlePeriod;
  const itimerspec schedule{.it_interval = to_timespec(period),
                            .it_value = to_timespec(1 + static_cast<Nanos>(thread.next_random() % period))};
  kernel(SYS_timer_settime, ticks.timer, 0, &schedule);
}

void stop_ticks(Thread& thread) {
  if (std::exchange(thread.ticks.has_timer, false)) kernel(SYS_timer_delete, thread.ticks.timer);
}

void take_timer_tick(Thread& thread, ucontext_t& context) { take_tick({&thread, &context, false}); }
void take_perf_tick(Thread& thread, ucontext_t& context) {
  protocol::add(thread.slot->perf_ticks_taken, 1);
  take_tick({&thread, &context, true});
}

void take_fine_tick(Thread& thread, ucontext_t& context) {
  const Nanos time = now();
  if (!thread.fine_timer.is_armed.load(kRelaxed)) return;
  if (!thread.try_occupy()) return put_off_fine_tick(thread);
  note_fine_tick(thread);
  capture({&thread, &context, false});
  Nanos& unsampled = thread.ticks.unsampled_fine_time;
  unsampled += stretch_at_tick(
      thread, {.time = time, .stack = thread.captured.span(), .is_fine = true, .spins = is_spinning(thread.captured)});
  if (unsampled >= process.settings.period)
    send_sample(thread,
                {.kind = protocol::RecordKind::kUserSample, .time = time, .value = std::exchange(unsampled, 0)});
  thread.vacate();
}

}  // namespace causal::runtime
