// Sleeps, and the clocks that they are measured by.
#include <threads.h>
#include <unistd.h>

#include "libcausal/runtime/stretching/loop_timers.h"
#include "libcausal/runtime/stretching/virtual_clock.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

WRAPPER(int, nanosleep, (const timespec* duration, timespec* left)) {
  return around_timed(
      CALL(nanosleep, .kind = WaitKind::kSleep), {duration},
      [=](const timespec* time) { return real_nanosleep(time, left); }, is_zero);
}

ALIAS(__nanosleep, nanosleep)

WRAPPER(int, thrd_sleep, (const timespec* duration, timespec* left)) {
  return around_timed(
      CALL(thrd_sleep, .kind = WaitKind::kSleep), {duration},
      [=](const timespec* time) { return real_thrd_sleep(time, left); }, is_zero);
}

WRAPPER(int, clock_nanosleep, (clockid_t clock, int flags, const timespec* time, timespec* left)) {
  timespec later;
  if (interpreter() != nullptr && flags == TIMER_ABSTIME && clock == CLOCK_MONOTONIC) {
    if (const Nanos paused = paused_since_reading(); paused > 0 && time != nullptr && is_valid(*time))
      time = &(later = to_timespec(to_nanos(*time) + paused));
  }
  return around_timed(
      CALL(clock_nanosleep, .kind = WaitKind::kSleep), {time, (flags & TIMER_ABSTIME) != 0, clock},
      [=](const timespec* when) { return real_clock_nanosleep(clock, flags, when, left); }, is_zero);
}

WRAPPER(int, usleep, (useconds_t microseconds)) {
  const timespec duration = to_timespec(microseconds * kMicrosecond);
  return around_timed(
      CALL(usleep, .kind = WaitKind::kSleep), {&duration},
      [](const timespec* time) { return real_usleep(static_cast<useconds_t>(to_nanos(*time) / kMicrosecond)); },
      is_zero);
}

WRAPPER(unsigned, sleep, (unsigned seconds)) {
  const timespec duration{seconds, 0};
  bool interrupted = false;
  return around_timed(
      CALL(sleep, .kind = WaitKind::kSleep), {&duration},
      [&](const timespec* time) {
        // `sleep` cannot tell an interruption in its last second from its end, and takes no fractions.
        timespec left{};
        interrupted = real_nanosleep(time, &left) != 0;
        return interrupted ? static_cast<unsigned>(left.tv_sec) : 0;
      },
      [&](unsigned /*left*/) { return !interrupted; });
}

namespace {

[[gnu::noinline]] Nanos lateness_of(const LoopTimer& timer, const Call& call) {
  Thread* const thread = enter(call);
  if (thread == nullptr) return 0;
  Nanos added = 0;
  if (occupy_for_experiment() != nullptr) {
    added = stretch_loop_timer(*thread, timer);
    thread->vacate();
  }
  leave(*thread, call);
  return added;
}

}  // namespace

WRAPPER(int, clock_gettime, (clockid_t clock, timespec* time)) {
  if (const Interpreter* const running = interpreter();
      running != nullptr && clock == CLOCK_MONOTONIC && is_experimenting() && !stays_idle()) {
    note_reading();
    if (const LoopTimer timer = running->timer_being_set(__builtin_return_address(0)); timer.delay > 0) {
      const Nanos added = lateness_of(timer, CALL(clock_gettime));
      real_clock_gettime(clock, time);
      *time = to_timespec(added + (is_virtual(clock) ? read_virtual_clock(clock) : to_nanos(*time)));
      return 0;
    }
  }
  if (!is_virtual(clock)) return real_clock_gettime(clock, time);
  pass_cheap_site();
  *time = to_timespec(read_virtual_clock(clock));
  return 0;
}

}  // namespace causal::runtime
