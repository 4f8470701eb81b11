#include "libcausal/runtime/ticks.h"

#include <utility>

#include "libcausal/runtime/tick_signal.h"
#include "libcausal/unwind/unwind.h"

namespace causal::runtime {
namespace {

// The calling thread's CPU time as the scheduler's ticks have counted it: all of it, and the part in user mode.
// See MAKE_THREAD_CPUCLOCK in the kernel's posix-timers.h.
constexpr clockid_t kTickedTotalClock = -4;
constexpr clockid_t kTickedUserClock = -3;

struct Weights {
  Nanos user = 0;
  Nanos kernel = 0;
};

/// A pause in the handler starts at a tick, so it comes out of the time that the next such tick stands for.
Nanos pause_before(const Tick& tick, Nanos period) {
  TickState& ticks = tick.thread->ticks;
  return ticks.paused_at_perf_tick == tick.from_perf ? std::exchange(ticks.pause, 0) % period : 0;
}

Weights weigh(const Tick& tick) {
  if (tick.from_perf) return {.user = process.settings.period - pause_before(tick, process.settings.period)};
  TickState& ticks = tick.thread->ticks;
  const Nanos total = read_cpu_clock(kTickedTotalClock);
  const Nanos user = read_cpu_clock(kTickedUserClock);
  Weights weights{.user = std::max<Nanos>(0, user - ticks.ticked_user)};
  weights.kernel = std::max<Nanos>(0, total - ticks.ticked_total - weights.user);
  ticks.ticked_total = total;
  tick.thread->slot->ticked.store(total, kRelaxed);
  ticks.ticked_user = user;
  const Nanos pause = pause_before(tick, process.scheduler_tick);
  Nanos& larger = weights.user > weights.kernel ? weights.user : weights.kernel;
  larger = std::max<Nanos>(0, larger - pause);
  if (tick.thread->slot->has_perf_ticks.load(kRelaxed)) weights.user = 0;
  return weights;
}

/// Whether the tick fell due during a pause in the handler, and had to wait for its end.
bool was_held_up(const TickState& ticks, Nanos time) {
  constexpr Nanos kDeliveryTime = 20 * kMicrosecond;
  return time - ticks.pause_end < kDeliveryTime;
}

void sample(const Tick& tick, Weights weights, Nanos time) {
  Thread& thread = *tick.thread;
  capture_stack(unwind::registers_of(*tick.context), thread.stack, thread.captured);
  using protocol::RecordKind;
  if (weights.user > 0) send_sample(thread, {.kind = RecordKind::kUserSample, .time = time, .value = weights.user});
  if (weights.kernel > 0)
    send_sample(thread, {.kind = RecordKind::kKernelSample, .time = time, .value = weights.kernel});
}

void experiment_on(const Tick& tick, Weights weights, Nanos time) {
  Thread& thread = *tick.thread;
  if (was_held_up(thread.ticks, time) || is_in_call(thread, unwind::registers_of(*tick.context).sp)) return;
  sample(tick, weights, time);
  const Nanos pause = settle_at_tick(thread, weights.user + weights.kernel);
  if (pause == 0) return;
  thread.ticks.pause = pause;
  thread.ticks.pause_end = thread.account.settled_at;
  thread.ticks.paused_at_perf_tick = tick.from_perf;
}

}  // namespace

void send_sample(const Thread& thread, protocol::RecordHeader header) {
  header.tid = thread.tid;
  if (thread.captured.truncated) header.flags |= protocol::kTruncatedStack;
  send(header, thread.captured.span());
}

void start_ticks(Thread& thread) {
  thread.ticks = {.ticked_total = read_cpu_clock(kTickedTotalClock), .ticked_user = read_cpu_clock(kTickedUserClock)};
  thread.slot->ticked.store(thread.ticks.ticked_total, kRelaxed);
  sigevent event{.sigev_value = {.sival_ptr = tick_cookie()},
                 .sigev_signo = protocol::kTickSignal,
                 .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = thread.tid;
  thread.ticks.has_timer =
      owns_tick_signal() && kernel(SYS_timer_create, kTickedTotalClock, &event, &thread.ticks.timer) == 0;
  if (!thread.ticks.has_timer) {
    process.shared->losses.threads.fetch_add(1, kRelaxed);
    return;
  }
  // A random start gives a thread that lives for less than a period its fair chance of a sample.
  const Nanos period = process.settings.period;
  const itimerspec schedule{.it_interval = to_timespec(period),
                            .it_value = to_timespec(1 + static_cast<Nanos>(thread.next_random() % period))};
  kernel(SYS_timer_settime, thread.ticks.timer, 0, &schedule);
  release_ticks();
}

void stop_ticks(Thread& thread) {
  if (std::exchange(thread.ticks.has_timer, false)) kernel(SYS_timer_delete, thread.ticks.timer);
}

void take_tick(const Tick& tick) {
  Thread& thread = *tick.thread;
  const Nanos time = now();
  if (is_abandoned(time)) {
    locals.fine_calls_left = 0;
    return;
  }
  const Weights weights = weigh(tick);
  if (weights.user + weights.kernel == 0 || !thread.try_occupy()) return;
  if (is_experimenting()) {
    experiment_on(tick, weights, time);
  } else {
    sample(tick, weights, time);
  }
  thread.vacate();
}

}  // namespace causal::runtime
