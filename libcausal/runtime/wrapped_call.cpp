#include "libcausal/runtime/wrapped_call.h"

#include "libcausal/runtime/virtual_clock.h"
#include "libcausal/runtime/wakes.h"

namespace causal::runtime {
namespace {

void report_waker(const Thread& thread, const Call& call) {
  thread.slot->report_waker.store(false, kRelaxed);
  const int waker = call.kind == WaitKind::kSleep ? 0 : wake_of(call.object).tid.load(kRelaxed);
  send({.kind = protocol::RecordKind::kWaitEnd,
        .detail = static_cast<std::uint8_t>(call.kind),
        .tid = thread.tid,
        .time = now(),
        .value = waker == thread.tid ? 0 : waker});
}

/// A thread that keeps to a schedule asks for deadlines that are evenly spaced, whatever time is left until each.
void note_deadline(Thread& thread, Nanos deadline, Nanos duration) {
  constexpr Nanos kScheduleJitter = 2 * kMicrosecond;
  DelayAccount& account = thread.account;
  const Nanos step = deadline - account.last_deadline;
  const Nanos unevenness = std::abs(step - account.last_step);
  if (step > 0 && unevenness < kScheduleJitter && std::abs(duration - account.last_timeout) > 2 * kScheduleJitter) {
    protocol::add(thread.slot->paced_waits, std::uint64_t{1});
  }
  // A longer sleep spans windows, and says nothing about the one that it ends in.
  constexpr Nanos kLongestPacingSleep = 20 * kMillisecond;
  if (duration < kLongestPacingSleep) protocol::add(thread.slot->asked_sleep, duration);
  account.last_deadline = deadline;
  account.last_step = step;
  account.last_timeout = duration;
}

bool is_valid(const timespec& time) { return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < kSecond; }

}  // namespace

Thread* enter(const Call& call) {
  Thread* const thread = locals.thread;
  if (thread == nullptr) return nullptr;
  if (is_experimenting()) {
    if (is_abandoned(thread->account.settled_at) || !thread->try_occupy()) return nullptr;
    begin_call(*thread, call);
    thread->vacate();
  } else if (call.wakes) {
    note_wake(*thread, call.object);
  }
  thread->slot->wait_object.store(reinterpret_cast<std::uintptr_t>(call.object), kRelaxed);
  thread->slot->wait_kind.store(call.kind, kRelaxed);
  return thread;
}

void leave(Thread& thread, const Call& call) {
  thread.slot->wait_kind.store(WaitKind::kNone, kRelaxed);
  if (thread.slot->report_waker.load(kRelaxed)) report_waker(thread, call);
  if (!is_experimenting() || !thread.try_occupy()) return;
  end_call(thread);
  thread.vacate();
}

void pass_site(std::uint64_t site) {
  Thread* const thread = locals.thread;
  if (thread == nullptr || !is_experimenting() || !thread->try_occupy()) return;
  settle_at_site(*thread, site);
  thread->vacate();
}

TimedWait::TimedWait(Call& call, const Timeout& timeout) : timeout_(timeout) {
  if (!is_experimenting() || timeout.time == nullptr || !is_valid(*timeout.time)) return;
  duration_ = to_nanos(*timeout.time);
  if (!timeout.is_absolute) return;
  is_translated_ = call.keeps_deadline = is_virtual(timeout.clock);
  const Nanos deadline = is_translated_ ? to_real_time(duration_) : duration_;
  next_ = to_timespec(deadline);
  const int error = errno;
  duration_ = std::max<Nanos>(0, deadline - read_clock(timeout.clock));
  errno = error;
}

const timespec* TimedWait::again(Thread* thread) {
  // Less than this is paid awake, since a timer would overshoot it.
  constexpr Nanos kShortestWait = 150 * kMicrosecond;
  constexpr Nanos kTimerSlack = 70 * kMicrosecond;
  // Waits end this often to see whether the window has.
  constexpr Nanos kLongestWait = 5 * kMillisecond;
  Nanos more = 0;
  if (thread != nullptr && duration_ > 0 && thread->try_occupy()) {
    if (!thread->account.wait_is_booked) {
      const bool as_given = timeout_.is_absolute;
      note_deadline(*thread, as_given ? to_nanos(*timeout_.time) : thread->account.call_began + duration_, duration_);
    }
    more = time_to_stretch(*thread, duration_);
    thread->vacate();
  }
  if (is_translated_) {
    const Nanos deadline = to_nanos(*timeout_.time);
    next_ = to_timespec(to_real_time(deadline));
    return read_virtual_clock(timeout_.clock) < deadline ? &next_ : nullptr;
  }
  if (!process.settings.virtual_clock) more = more < kShortestWait ? 0 : std::min(more - kTimerSlack, kLongestWait);
  if (more <= 0) return nullptr;
  next_ = to_timespec(timeout_.is_absolute ? read_clock(timeout_.clock) + more : more);
  return &next_;
}

}  // namespace causal::runtime
