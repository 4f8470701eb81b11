// Timer descriptors, POSIX timers and the interval timer, for the virtual clock.
#include <sys/time.h>
#include <sys/timerfd.h>

#include <csignal>

#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/virtual_timers.h"
#include "libcausal/runtime/wrappers/notifications.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

constexpr char kTimerVersion[] = "GLIBC_2.34";

Timer descriptor_timer(int descriptor);
Timer posix_timer(timer_t timer);
int exchange_interval_timer(const itimerval* setting, itimerval* previous);

}  // namespace

WRAPPER(int, timerfd_create, (clockid_t clock, int flags)) {
  const int descriptor = real_timerfd_create(clock, flags);
  if (descriptor >= 0) follow_timer(descriptor_timer(descriptor), clock, 0);
  return descriptor;
}

WRAPPER(int, timerfd_settime, (int descriptor, int flags, const itimerspec* setting, itimerspec* previous)) {
  // One that waits for the time of day to be set is left to that clock.
  if ((flags & ~TFD_TIMER_ABSTIME) != 0) forget_timer(descriptor_timer(descriptor));
  int result = 0;
  return setting != nullptr && exchange_virtually(descriptor_timer(descriptor), flags != 0, setting, previous, result)
             ? result
             : real_timerfd_settime(descriptor, flags, setting, previous);
}

WRAPPER(int, timerfd_gettime, (int descriptor, itimerspec* present)) {
  int result = 0;
  return exchange_virtually(descriptor_timer(descriptor), false, nullptr, present, result)
             ? result
             : real_timerfd_gettime(descriptor, present);
}

VERSIONED_WRAPPER(int, timer_create, (clockid_t clock, sigevent* event, timer_t* timer), kTimerVersion) {
  sigevent copy;
  const int result = real_timer_create(clock, with_profiled_callback(event, copy), timer);
  if (event != nullptr && event->sigev_notify == SIGEV_THREAD) retake_tick_signal();
  const bool names_signal = event != nullptr && (event->sigev_notify & ~SIGEV_THREAD_ID) == SIGEV_SIGNAL;
  if (result == 0) follow_timer(posix_timer(*timer), clock, names_signal ? event->sigev_signo : SIGALRM);
  return result;
}

VERSIONED_WRAPPER(int, timer_delete, (timer_t timer), kTimerVersion) {
  forget_timer(posix_timer(timer));
  return real_timer_delete(timer);
}

VERSIONED_WRAPPER(int, timer_settime, (timer_t timer, int flags, const itimerspec* setting, itimerspec* previous),
                  kTimerVersion) {
  int result = 0;
  return setting != nullptr &&
                 exchange_virtually(posix_timer(timer), (flags & TIMER_ABSTIME) != 0, setting, previous, result)
             ? result
             : real_timer_settime(timer, flags, setting, previous);
}

VERSIONED_WRAPPER(int, timer_gettime, (timer_t timer, itimerspec* present), kTimerVersion) {
  int result = 0;
  return exchange_virtually(posix_timer(timer), false, nullptr, present, result) ? result
                                                                                 : real_timer_gettime(timer, present);
}

WRAPPER(int, setitimer, (int which, const itimerval* setting, itimerval* previous)) {
  if (which != ITIMER_REAL || !process.settings.virtual_clock) return real_setitimer(which, setting, previous);
  const itimerval none{};
  return exchange_interval_timer(setting == nullptr ? &none : setting, previous);
}

WRAPPER(int, getitimer, (int which, itimerval* present)) {
  if (which != ITIMER_REAL || !process.settings.virtual_clock) return real_getitimer(which, present);
  return exchange_interval_timer(nullptr, present);
}

WRAPPER(unsigned, alarm, (unsigned seconds)) {
  if (!process.settings.virtual_clock) return real_alarm(seconds);
  const itimerval setting{.it_value = {seconds, 0}};
  itimerval previous{};
  exchange_interval_timer(&setting, &previous);
  return previous.it_value.tv_sec + (previous.it_value.tv_usec > 0 ? 1 : 0);
}

WRAPPER(unsigned, ualarm, (unsigned first, unsigned interval)) {
  if (!process.settings.virtual_clock) return real_ualarm(first, interval);
  const itimerval setting{{0, interval}, {0, first}};
  itimerval previous{};
  if (exchange_interval_timer(&setting, &previous) != 0) return -1;
  return previous.it_value.tv_sec * (kSecond / kMicrosecond) + previous.it_value.tv_usec;
}

namespace {

Timer descriptor_timer(int descriptor) {
  const auto exchange = [](std::intptr_t id, const itimerspec* setting, itimerspec* previous) {
    const int number = static_cast<int>(id);
    return setting == nullptr ? real_timerfd_gettime(number, previous)
                              : real_timerfd_settime(number, 0, setting, previous);
  };
  return {exchange, descriptor};
}

Timer posix_timer(timer_t timer) {
  const auto exchange = [](std::intptr_t id, const itimerspec* setting, itimerspec* previous) {
    const auto known = reinterpret_cast<timer_t>(id);
    return setting == nullptr ? real_timer_gettime(known, previous) : real_timer_settime(known, 0, setting, previous);
  };
  return {exchange, reinterpret_cast<std::intptr_t>(timer)};
}

timespec finer(const timeval& time) { return {time.tv_sec, time.tv_usec * kMicrosecond}; }

/// Rounds up, since a time of 0 would disarm the timer.
timeval coarser(const timespec& time) {
  const timespec rounded = to_timespec(to_nanos(time) + kMicrosecond - 1);
  return {rounded.tv_sec, rounded.tv_nsec / kMicrosecond};
}

int exchange_real_interval_timer(std::intptr_t /*id*/, const itimerspec* setting, itimerspec* previous) {
  itimerval before{};
  const itimerval wanted =
      setting == nullptr ? before : itimerval{coarser(setting->it_interval), coarser(setting->it_value)};
  const int result =
      setting == nullptr ? real_getitimer(ITIMER_REAL, &before) : real_setitimer(ITIMER_REAL, &wanted, &before);
  if (previous != nullptr) *previous = {finer(before.it_interval), finer(before.it_value)};
  return result;
}

int exchange_interval_timer(const itimerval* setting, itimerval* previous) {
  const Timer timer{exchange_real_interval_timer, 0};
  const itimerspec wanted =
      setting == nullptr ? itimerspec{} : itimerspec{finer(setting->it_interval), finer(setting->it_value)};
  itimerspec before{};
  int result = 0;
  if (!exchange_virtually(timer, false, setting == nullptr ? nullptr : &wanted, &before, result)) {
    // It is not followed until it is first set, and may be running since before `exec`.
    result = timer.exchange(0, nullptr, &before);
    if (setting != nullptr) follow_timer(timer, CLOCK_MONOTONIC, SIGALRM);
    if (setting != nullptr && !exchange_virtually(timer, false, &wanted, nullptr, result))
      result = timer.exchange(0, &wanted, nullptr);
  }
  if (result == 0 && previous != nullptr) *previous = {coarser(before.it_interval), coarser(before.it_value)};
  return result;
}

}  // namespace
}  // namespace causal::runtime
