#include "libcausal/runtime/wakes/traced_calls.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/wakes/channels.h"
#include "libcausal/runtime/wakes/reports.h"

namespace causal::runtime {
namespace {

using protocol::Release;
using protocol::Stamp;
using protocol::WaitKind;
using FoundStamp = std::optional<Stamp>;

/// About what it takes to put a thread to sleep and wake it again.
constexpr Nanos kMoment = 20 * kMicrosecond;
/// Descriptors and signals also have wakers that leave no stamp. So one that is older than this proves nothing.
constexpr Nanos kLongestHandOver = 200 * kMillisecond;

bool has_object(const Call& call) { return call.object != nullptr && call.kind != WaitKind::kOther; }

void stamp_object(Thread& thread, const void* object, Nanos time) {
  const bool hands_on = object == thread.wakes.woken_with && time - thread.wakes.last_wait.ended < kMoment;
  const Stamp stamp = make_stamp(thread, time, hands_on ? Stamp::Kind::kHandOn : Stamp::Kind::kCall);
  leave_stamp(Subject::kPrivateObject, private_id(object), stamp);
  if (process.has_forked) leave_stamp(Subject::kSharedObject, reinterpret_cast<std::uintptr_t>(object), stamp);
}

void stamp_call(Thread& thread, const Call& call, Nanos time) {
  const auto stamp = [&](Subject subject, std::uint64_t id) {
    if (id != 0) leave_stamp(subject, id, make_stamp(thread, time));
  };
  switch (call.medium) {
    case Medium::kObject:
      if (has_object(call)) stamp_object(thread, call.object, time);
      return;
    case Medium::kInput:
      return stamp(Subject::kRoom, channel_of(call.descriptor, time).in);
    case Medium::kOutput:
      return stamp(Subject::kData, channel_of(call.descriptor, time).out);
    case Medium::kClosing:
      return stamp(Subject::kHangUp, channel_of(call.descriptor, time).ended_by_closing());
    case Medium::kFileLock:
      return stamp(Subject::kFileLock, channel_of(call.peer, time).file);
    case Medium::kSystemV:
      return stamp(Subject::kSystemV, call.peer + 1L);
    case Medium::kSignal:
      return stamp(Subject::kSignal, std::max(call.peer, 0));
    case Medium::kChild:
      return;
  }
}

std::uint64_t turn_on_this_core(int tid) { return protocol::mix(protocol::mix(0, tid), current_core()); }

/// A woken thread often takes its waker's core, and gives it back at its next wait. The waker then never has to wait
/// for the answer, but has been held up just the same. The link tells which of its calls that was.
void stamp_core(Thread& thread, Nanos time) {
  const protocol::WakeNews& last = thread.wakes.last_wait.news;
  if (last.release != Release::kWaker) return;
  const std::uint64_t turn = turn_on_this_core(last.waker);
  process.shared->wake_board.links.store(key_of(Subject::kCore, turn), last.released);
  leave_stamp(Subject::kCore, turn, make_stamp(thread, time));
}

FoundStamp find_taker_of_core(int tid, Nanos call_began) {
  const std::uint64_t turn = turn_on_this_core(tid);
  const auto woken_at = process.shared->wake_board.links.find(key_of(Subject::kCore, turn));
  // A signal and the unlock that follows it are one wake.
  if (!woken_at || static_cast<std::uint64_t>(call_began) - *woken_at > kMoment) return std::nullopt;
  const FoundStamp stamp = find_stamp(Subject::kCore, turn);
  return stamp && stamp->time >= call_began ? stamp : std::nullopt;
}

/// Looks for the stamp of whoever ended one wait.
struct Search {
  const Call& call;
  int tid;
  Nanos began;
  Nanos ended;

  [[nodiscard]] FoundStamp meanwhile(Subject subject, std::uint64_t id) const {
    const FoundStamp stamp = id == 0 ? std::nullopt : find_stamp(subject, id);
    // An end takes effect some time after its stamp.
    const bool is_end = stamp && stamp->kind >= Stamp::Kind::kThreadEnd;
    return stamp && stamp->tid != tid && (is_end || stamp->time >= began) ? stamp : std::nullopt;
  }

  [[nodiscard]] FoundStamp lately(Subject subject, std::uint64_t id) const {
    const FoundStamp stamp = meanwhile(subject, id);
    return stamp && ended - stamp->time < kLongestHandOver ? stamp : std::nullopt;
  }

  [[nodiscard]] FoundStamp on(const void* object) const {
    const FoundStamp stamp = meanwhile(Subject::kPrivateObject, private_id(object));
    if (stamp || !process.has_forked) return stamp;
    return lately(Subject::kSharedObject, reinterpret_cast<std::uintptr_t>(object));
  }

  /// A thread that a condition has woken must still get the mutex.
  [[nodiscard]] FoundStamp on_object() const {
    const FoundStamp stamp = has_object(call) ? on(call.object) : std::nullopt;
    const FoundStamp unlock = stamp && call.mutex != nullptr ? on(call.mutex) : std::nullopt;
    return unlock && unlock->kind == Stamp::Kind::kCall && unlock->time - stamp->time > kMoment ? unlock : stamp;
  }

  [[nodiscard]] FoundStamp of_signal() const { return lately(Subject::kSignal, process.pid); }

  [[nodiscard]] FoundStamp of_input() const {
    const Channel channel = channel_of(call.descriptor, ended);
    if (channel.may_hear_signals) {
      const bool may_be_signal =
          ended - began >= kMoment && far_end_of(call.descriptor).wait.kind == WaitKind::kCondition;
      return may_be_signal ? of_signal() : std::nullopt;
    }
    const FoundStamp data = lately(Subject::kData, channel.in);
    return data || ended - began < kMoment ? data : lately(Subject::kHangUp, channel.in);
  }

  /// A child that was killed, or that has no runtime, is known by its id alone.
  [[nodiscard]] FoundStamp of_child() const {
    if (call.peer <= 0) return of_signal();
    return meanwhile(Subject::kExit, call.peer).value_or(Stamp{call.peer, Stamp::Kind::kProcessEnd, ended});
  }

  [[nodiscard]] FoundStamp find() const {
    if (call.outcome == Outcome::kExpired || call.kind == WaitKind::kDisk) return std::nullopt;
    if (call.outcome == Outcome::kInterrupted || call.kind == WaitKind::kSleep) return of_signal();
    switch (call.medium) {
      case Medium::kObject:
        return call.kind == WaitKind::kChild ? meanwhile(Subject::kThreadEnd, private_id(call.object)) : on_object();
      case Medium::kInput:
        return of_input();
      case Medium::kOutput:
        return lately(Subject::kRoom, channel_of(call.descriptor, ended).out);
      case Medium::kFileLock:
        return lately(Subject::kFileLock, channel_of(call.peer, ended).file);
      case Medium::kSystemV:
        return lately(Subject::kSystemV, call.peer + 1L);
      case Medium::kSignal:
        return call.wakes ? std::nullopt : of_signal();
      case Medium::kChild:
        return of_child();
      case Medium::kClosing:
        break;
    }
    return std::nullopt;
  }
};

/// Since the last time that this was asked.
bool has_slept(Thread& thread) {
  rusage usage{};
  kernel(SYS_getrusage, RUSAGE_THREAD, &usage);
  thread.wakes.has_slept_uncounted = false;
  return std::exchange(thread.wakes.voluntary_switches, usage.ru_nvcsw) != usage.ru_nvcsw;
}

/// A call can be long, and others can leave stamps during it, because its thread was preempted.
bool has_waited(Thread& thread, const Search& search, const FoundStamp& stamp) {
  // Only a thread that cannot go on makes these calls.
  if (stamp && search.call.medium == Medium::kObject && stamp->kind < Stamp::Kind::kThreadEnd) {
    thread.wakes.has_slept_uncounted = true;
    return true;
  }
  return (stamp || search.ended - search.began >= kMoment) && has_slept(thread);
}

speedup::Wait nature_of(const Call& call) {
  if (call.kind == WaitKind::kOther && call.descriptor >= 0) return far_end_of(call.descriptor).wait;
  if (call.kind == WaitKind::kOther && call.outcome == Outcome::kExpired) return {WaitKind::kSleep, true};
  if (call.medium == Medium::kFileLock) return {WaitKind::kLock, false};
  return {call.kind,
          call.kind == WaitKind::kDisk || call.kind == WaitKind::kSleep || call.outcome == Outcome::kExpired};
}

EndedWait ended_wait(const Thread& thread, const Search& search, const FoundStamp& stamp) {
  const speedup::Wait nature = nature_of(search.call);
  const Release unstamped = nature.is_outside ? Release::kOutside : Release::kUnknown;
  EndedWait wait{{search.began, search.ended, thread.wakes.trail, 0, unstamped}, search.ended, nature.kind};
  if (!stamp) return wait;
  protocol::WakeNews& news = wait.news;
  news.waker = stamp->tid;
  if (stamp->kind != Stamp::Kind::kProcessEnd) news.released = std::clamp(stamp->time, search.began, search.ended);
  if (stamp->kind == Stamp::Kind::kProcessEnd && wait.kind == WaitKind::kOther) wait.kind = WaitKind::kChild;
  const bool is_collision = wait.kind == WaitKind::kLock && news.released - news.began < kMoment;
  news.release = is_collision ? Release::kCollision : Release::kWaker;
  if (!is_collision) news.trail = stamp->trail;
  return wait;
}

}  // namespace

void begin_trace(Thread& thread, const Call& call) {
  const auto* const mutex = static_cast<const pthread_mutex_t*>(call.mutex);
  if (call.spins) return;
  // Only this count tells whether a call on a descriptor, or for a child, has slept.
  if (call.kind == WaitKind::kChild ||
      (thread.wakes.has_slept_uncounted && !has_object(call) && call.kind != WaitKind::kNone))
    has_slept(thread);
  const Nanos time = now();
  call.began = time;
  if (call.wakes) stamp_call(thread, call, time);
  if (call.kind != WaitKind::kNone) stamp_core(thread, time);
  if (mutex != nullptr && static_cast<unsigned>(__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED)) > 1)
    stamp_object(thread, mutex, time);
}

int end_trace(Thread& thread, const Call& call) {
  const Nanos began = std::exchange(call.began, 0);
  if (call.kind != WaitKind::kNone) {
    const Search search{call, thread.tid, began, now()};
    if (const FoundStamp stamp = search.find(); has_waited(thread, search, stamp)) {
      thread.wakes.woken_with = call.mutex;
      const EndedWait wait = ended_wait(thread, search, stamp);
      note_wake(thread, wait, &call);
      return wait.news.waker;
    }
  }
  if (const FoundStamp taker = call.wakes ? find_taker_of_core(thread.tid, began) : std::nullopt)
    note_wake(thread, {{began, taker->time, taker->trail, taker->tid, Release::kWaker}, now(), WaitKind::kNone}, &call);
  return 0;
}

void trace_closing(int descriptor) {
  if (Thread* const thread = traced_thread())
    stamp_call(*thread, {.descriptor = descriptor, .medium = Medium::kClosing}, now());
}

}  // namespace causal::runtime
