#include "libcausal/runtime/wrappers/wrapped_call.h"

#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/loading/script_progress.h"
#include "libcausal/runtime/stretching/virtual_clock.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/traced_calls.h"

namespace causal::runtime {
namespace {

/// For a call that is not traced, all descriptors and children count as one object.
int last_waker(const Call& call) { return call.kind == WaitKind::kSleep ? 0 : wake_of(call.object).tid.load(kRelaxed); }

void report_waker(const Thread& thread, const Call& call, int waker) {
  thread.slot->report_waker.store(false, kRelaxed);
  send({.kind = protocol::RecordKind::kWaitEnd,
        .detail = static_cast<std::uint8_t>(call.kind),
        .tid = thread.tid,
        .time = now(),
        .value = waker == thread.tid ? 0 : waker});
}

}  // namespace

bool passes_untimed(std::uint64_t site) {
  Thread* const thread = locals.thread;
  if (thread == nullptr || !is_experimenting() || traced_thread() != nullptr || !thread->try_occupy()) return false;
  const bool passes = skips_call(*thread, site);
  thread->vacate();
  return passes;
}

Thread* enter(const Call& call) {
  Thread* const thread = locals.thread;
  if (thread == nullptr || stays_idle()) return nullptr;
  if (process.settings.is_standby) follow_searches_at(call);
  const bool is_traced = process.shared->wake_board.is_on.load(kRelaxed);
  if (is_experimenting()) {
    if (!thread->try_occupy()) return nullptr;
    const bool is_timed = follow_profiler(*thread, thread->stretching.clock.now()) &&
                          (call.spins || is_traced || !skips_call(*thread, call.site));
    if (is_timed) begin_call(*thread, call);
    thread->vacate();
    if (!is_timed) return nullptr;
  } else if (call.wakes && !is_traced) {
    note_waker(*thread, call.object);
  }
  if (is_traced) begin_trace(*thread, call);
  thread->slot->wait_object.store(reinterpret_cast<std::uintptr_t>(call.object), kRelaxed);
  thread->slot->wait_kind.store(call.kind, kRelaxed);
  return thread;
}

void leave(Thread& thread, const Call& call, bool has_moved_data) {
  thread.slot->wait_kind.store(WaitKind::kNone, kRelaxed);
  const bool is_traced = call.began != 0;
  const int waker = is_traced ? end_trace(thread, call) : 0;
  if (thread.slot->report_waker.load(kRelaxed)) report_waker(thread, call, is_traced ? waker : last_waker(call));
  if (occupy_for_experiment() == nullptr) return;
  thread.stretching.call.descriptor = call.descriptor;
  if (call.kind == WaitKind::kOther) follow_clients(thread, has_moved_data);
  end_call(thread);
  thread.vacate();
}

void before_sleep() {
  Thread* const thread = occupy_for_experiment();
  if (thread == nullptr) return;
  stretch_before_sleep(*thread);
  thread->vacate();
}

void pass_site(std::uint64_t site, const void* object) {
  Thread* const thread = occupy_for_experiment();
  if (thread == nullptr) return;
  stretch_at_site(*thread, site, object);
  thread->vacate();
}

TimedWait::TimedWait(Call& call, const Timeout& timeout) : timeout_(timeout) {
  if (!is_experimenting() || timeout.time == nullptr || !is_valid(*timeout.time)) return;
  duration_ = to_nanos(*timeout.time);
  if (!timeout.is_absolute) {
    if (process.settings.virtual_clock) virtual_deadline_ = read_virtual_clock(CLOCK_MONOTONIC) + duration_;
    return;
  }
  is_translated_ = call.keeps_deadline = is_virtual(timeout.clock);
  const Nanos deadline = is_translated_ ? to_real_time(timeout.clock, duration_) : duration_;
  next_ = to_timespec(deadline);
  const int error = errno;
  duration_ = std::max<Nanos>(0, deadline - read_clock(timeout.clock));
  errno = error;
}

const timespec* TimedWait::again(Thread* thread) {
  Nanos more = 0;
  if (thread != nullptr && duration_ > 0 && occupy_for_experiment() != nullptr) {
    const std::atomic<Nanos>& in_target = thread->slot->totals.in_target;
    const Nanos before = in_target.load(kRelaxed);
    more = time_to_stretch(*thread, duration_);
    // A wait that is sped up ends early, by any clock.
    if (in_target.load(kRelaxed) - before > duration_ / 2) virtual_deadline_ = 0;
    thread->vacate();
  }
  if (is_translated_) {
    const Nanos deadline = to_nanos(*timeout_.time);
    next_ = to_timespec(to_real_time(timeout_.clock, deadline));
    return read_virtual_clock(timeout_.clock) < deadline ? &next_ : nullptr;
  }
  // The program can read the virtual clock, so earlier windows count too.
  if (more <= 0 && virtual_deadline_ != 0 && read_virtual_clock(CLOCK_MONOTONIC) < virtual_deadline_)
    more = std::max<Nanos>(1, to_real_time(CLOCK_MONOTONIC, virtual_deadline_) - now());
  if (more <= 0) return nullptr;
  next_ = to_timespec(timeout_.is_absolute ? read_clock(timeout_.clock) + more : more);
  return &next_;
}

}  // namespace causal::runtime
