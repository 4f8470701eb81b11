// The time inside wrapped calls.
//
// A wait that a profiled thread ends is a peer wait: it is excused from the delay that accrued, and never credited.
// Any other is an outside wait: it can be a target, and must be stretched by that delay.
#include <sys/resource.h>

#include <utility>

#include "libcausal/runtime/descriptors.h"
#include "libcausal/runtime/settlement.h"
#include "libcausal/runtime/ticks.h"
#include "libcausal/runtime/wakes.h"

namespace causal::runtime {
namespace {

using protocol::WaitKind;

/// Few calls that block return sooner than this.
constexpr Nanos kTrustedCall = 25 * kMicrosecond;
/// Beside a call this long, unwinding its stack costs little.
constexpr Nanos kCallWorthUnwinding = 200 * kMicrosecond;
/// A timer's usual lateness. What a timed wait takes beyond that was spent waiting for a core.
constexpr Nanos kTimerLateness = 200 * kMicrosecond;

/// Unwinds the call's stack at most once.
class CallStack {
 public:
  explicit CallStack(Thread& thread) : thread_(thread) {}

  bool in_target(WaitKind wait) {
    capture();
    return is_in_target(thread_, thread_.captured.span(), wait);
  }

  /// Adds `time` to `unsampled`, and sends the whole periods of that as a sample.
  bool sample(Nanos& unsampled, Nanos time, protocol::RecordHeader header) {
    unsampled += time;
    if (unsampled < process.settings.period) return false;
    capture();
    header.time = thread_.account.settled_at;
    header.value = unsampled - unsampled % process.settings.period;
    unsampled -= header.value;
    send_sample(thread_, header);
    return true;
  }

 private:
  void capture() {
    if (!std::exchange(captured_, true))
      capture_wrapper_stack(thread_.account.call.callee, thread_.stack, thread_.captured);
  }

  Thread& thread_;
  bool captured_ = false;
};

/// The call's CPU time in the target.
Nanos running_in_target(Thread& thread, CallStack& stack, Nanos on_cpu) {
  DelayAccount& account = thread.account;
  const std::uint64_t key = share_key(account, account.call.site, Part::kInCall);
  const ShareTable::Share share = account.shares.find(key);
  const bool sampled = stack.sample(account.unsampled_call_time, on_cpu, {.kind = protocol::RecordKind::kKernelSample});
  const bool is_exact = on_cpu >= kCallWorthUnwinding || !share.known;
  if (sampled || is_exact) {
    const bool hit = stack.in_target(WaitKind::kNone);
    account.shares.learn(key, hit, 1);
    if (is_exact) return hit ? on_cpu : 0;
  }
  return static_cast<Nanos>(share.value * static_cast<float>(on_cpu));
}

/// The wait's time in the target.
Nanos waiting_in_target(Thread& thread, CallStack& stack, Wait wait, Nanos time) {
  DelayAccount& account = thread.account;
  stack.sample(account.unsampled_wait_time, time,
               {.kind = protocol::RecordKind::kWaitSample,
                .flags = wait.is_outside ? protocol::kOutsideWait : std::uint8_t{0},
                .detail = static_cast<std::uint8_t>(wait.kind)});
  const bool hit = wait.is_outside && stack.in_target(wait.kind);
  const std::uint64_t key = share_key(account, account.call.site, Part::kWait);
  if (hit || account.shares.find(key).known) account.shares.learn(key, hit, 1);
  return hit ? time : 0;
}

bool has_blocked(DelayAccount& account) {
  rusage usage{};
  kernel(SYS_getrusage, RUSAGE_THREAD, &usage);
  return std::exchange(account.voluntary_switches, usage.ru_nvcsw) != usage.ru_nvcsw;
}

/// What kept a call that did not time out off the CPU. No kind means that it was only preempted.
Wait classify(Thread& thread, bool was_woken) {
  const Call& call = thread.account.call;
  if (call.kind != WaitKind::kOther && call.kind != WaitKind::kDisk) return {call.kind, false};
  if (!has_blocked(thread.account)) return {};
  if (call.kind == WaitKind::kDisk) return {call.kind, true};
  // Several descriptors at once: if no profiled thread touched any, the event came from outside.
  return call.descriptor < 0 ? Wait{WaitKind::kNetwork, !was_woken} : wait_on(call.descriptor);
}

/// Books the call so far. `timeout` is negative unless it has expired.
protocol::Debt book_call(Thread& thread, Nanos timeout) {
  DelayAccount& account = thread.account;
  const Call& call = account.call;
  const Elapsed elapsed = measure(thread, kTrustedCall);
  protocol::Stretch stretch{.now = elapsed.now, .on_cpu = elapsed.on_cpu, .excused = elapsed.off_cpu};
  if (std::exchange(account.wait_is_booked, true)) {
    protocol::add(thread.slot->slept, elapsed.off_cpu);
    stretch.paused = elapsed.on_cpu;
    return book(thread, stretch);
  }
  CallStack stack(thread);

  if (call.spins) {
    stretch.paused = elapsed.on_cpu;
    waiting_in_target(thread, stack, {call.kind, false}, elapsed.on_cpu);
  } else {
    // The cost of locks and conditions follows how often threads sleep, not how much they get done.
    if (call.kind == WaitKind::kOther || call.kind == WaitKind::kDisk) protocol::add(thread.slot->work, elapsed.on_cpu);
    stretch.credit = earn(thread, running_in_target(thread, stack, elapsed.on_cpu), elapsed.now);
  }
  if (elapsed.off_cpu == 0) return book(thread, stretch);

  const protocol::Wake& wake = wake_of(call.object);
  const bool was_woken = wake.tid.load(kRelaxed) != thread.tid && wake.time.load(kRelaxed) >= account.call_began;
  const Wait wait = timeout >= 0 ? Wait{WaitKind::kSleep, true} : classify(thread, was_woken);
  if (wait.kind == WaitKind::kNone) return book(thread, stretch);
  const bool is_timer_descriptor = timeout < 0 && wait.kind == WaitKind::kSleep && call.descriptor >= 0;
  if (is_timer_descriptor) protocol::add(thread.slot->paced_waits, std::uint64_t{1});
  const Nanos waited = timeout >= 0 ? std::min(elapsed.off_cpu, timeout + kTimerLateness) : elapsed.off_cpu;
  const Nanos in_target = waiting_in_target(thread, stack, wait, waited);
  if (wait.is_outside) {
    stretch.excused -= waited;
    stretch.wait_credit = account.call_credit = call.keeps_deadline ? 0 : earn(thread, in_target, elapsed.now);
  } else if (was_woken) {
    stretch.woken_at_delay = wake.delay.load(kRelaxed);
  }
  return book(thread, stretch);
}

}  // namespace

void begin_call(Thread& thread, const Call& call) {
  DelayAccount& account = thread.account;
  // A signal handler makes this call inside another.
  if (account.in_call) end_call(thread);
  settle_segment(thread);
  // The count stands for work done. Polls follow the size of batches instead, and contention rises with any pause.
  const bool polls = call.kind == WaitKind::kOther && call.descriptor < 0;
  if (!polls && !call.is_contention) protocol::add(thread.slot->calls, std::uint64_t{1});
  if (call.kind == WaitKind::kLock && call.is_contention) protocol::add(thread.slot->lock_waits, std::uint64_t{1});
  account.call = call;
  account.in_call = true;
  account.wait_is_booked = false;
  account.call_began = account.settled_at;
  account.delay_at_call = account.paid;
  account.call_credit = 0;
  if (call.wakes) note_wake(thread, call.object);
  if (call.kind != WaitKind::kNone && !call.keeps_deadline) {
    forecast_waiting(thread, account.shares.find(share_key(account, call.site, Part::kWait)).value);
  }
}

Nanos time_to_stretch(Thread& thread, Nanos timeout) {
  DelayAccount& account = thread.account;
  if (!account.in_call) return 0;
  const protocol::Debt debt = book_call(thread, timeout);
  if (!process.settings.virtual_clock) return debt.total - debt.of_core;
  // The program can read this clock, so delay from earlier windows counts too.
  const Nanos virtual_now = account.settled_at - process.shared->ledger.delay_at(account.settled_at);
  return account.call_began - account.delay_at_call + timeout - account.call_credit - virtual_now;
}

Nanos debt_in_call(Thread& thread) {
  if (!thread.account.in_call) return 0;
  const protocol::Debt debt = book_call(thread, -1);
  thread.account.wait_is_booked = false;  // What follows is the call's own work, not a stretch of its wait.
  return debt.total;
}

void end_call(Thread& thread) {
  DelayAccount& account = thread.account;
  if (!std::exchange(account.in_call, false)) return;
  pay(thread, book_call(thread, -1));
  begin_segment(thread, account.call.site);
}

bool is_in_call(Thread& thread, std::uintptr_t sp) {
  DelayAccount& account = thread.account;
  if (account.in_call && sp > account.call.sp) account.in_call = false;
  return account.in_call;
}

}  // namespace causal::runtime
