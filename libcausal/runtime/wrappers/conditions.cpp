// Condition variables, barriers, semaphores and futexes.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/sem.h>
#include <threads.h>

#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/locks.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

constexpr char kConditionVersion[] = "GLIBC_2.3.2";

/// glibc keeps a condition's flags in the low three bits of this word, and counts its waiters above them.
unsigned flags_and_waiters(const void* condition) {
  return __atomic_load_n(&static_cast<const pthread_cond_t*>(condition)->__data.__wrefs, __ATOMIC_RELAXED);
}

bool is_awaited(const void* condition) { return (flags_and_waiters(condition) >> 3) != 0; }

clockid_t clock_of(const pthread_cond_t* condition) {
  return (flags_and_waiters(condition) & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

/// glibc keeps a semaphore's value in the low half of its first word, and its waiters in the high half.
std::uint64_t state_of_semaphore(const sem_t* semaphore) {
  return __atomic_load_n(&semaphore->__align, __ATOMIC_RELAXED);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): `Condition` is a type.
#define SIGNAL_WRAPPER(name, Condition, version)                                                           \
  VERSIONED_WRAPPER(int, name, (Condition * condition), version) {                                         \
    if (!is_awaited(condition) && !takes_cheap_call()) return real_##name(condition);                      \
    return around(CALL(name, .object = condition, .wakes = true), [=] { return real_##name(condition); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

SIGNAL_WRAPPER(pthread_cond_signal, pthread_cond_t, kConditionVersion)
SIGNAL_WRAPPER(pthread_cond_broadcast, pthread_cond_t, kConditionVersion)
SIGNAL_WRAPPER(cnd_signal, cnd_t, nullptr)
SIGNAL_WRAPPER(cnd_broadcast, cnd_t, nullptr)

VERSIONED_WRAPPER(int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t* mutex), kConditionVersion) {
  return around(
      CALL(pthread_cond_wait, .kind = WaitKind::kCondition, .object = condition, .mutex = mutex),
      [=] { return real_pthread_cond_wait(condition, mutex); }, holding(mutex));
}

VERSIONED_WRAPPER(int, pthread_cond_timedwait,
                  (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* deadline), kConditionVersion) {
  return around_timed(
      CALL(pthread_cond_timedwait, .kind = WaitKind::kCondition, .object = condition, .mutex = mutex),
      {deadline, true, clock_of(condition)},
      [=](const timespec* until) { return real_pthread_cond_timedwait(condition, mutex, until); }, is_etimedout,
      holding(mutex));
}

WRAPPER(int, pthread_cond_clockwait,
        (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline)) {
  return around_timed(
      CALL(pthread_cond_clockwait, .kind = WaitKind::kCondition, .object = condition, .mutex = mutex),
      {deadline, true, clock},
      [=](const timespec* until) { return real_pthread_cond_clockwait(condition, mutex, clock, until); }, is_etimedout,
      holding(mutex));
}

WRAPPER(int, cnd_wait, (cnd_t * condition, mtx_t* mutex)) {
  return around(
      CALL(cnd_wait, .kind = WaitKind::kCondition, .object = condition, .mutex = mutex),
      [=] { return real_cnd_wait(condition, mutex); }, holding(mutex));
}

WRAPPER(int, cnd_timedwait, (cnd_t * condition, mtx_t* mutex, const timespec* deadline)) {
  return around_timed(
      CALL(cnd_timedwait, .kind = WaitKind::kCondition, .object = condition, .mutex = mutex),
      {deadline, true, CLOCK_REALTIME},
      [=](const timespec* until) { return real_cnd_timedwait(condition, mutex, until); },
      [](int result) { return result == thrd_timedout; }, holding(mutex));
}

WRAPPER(int, pthread_barrier_wait, (pthread_barrier_t * barrier)) {
  return around(CALL(pthread_barrier_wait, .kind = WaitKind::kCondition, .object = barrier, .wakes = true),
                [=] { return real_pthread_barrier_wait(barrier); });
}

WRAPPER(int, sem_post, (sem_t * semaphore)) {
  if (state_of_semaphore(semaphore) >> 32 == 0 && !takes_cheap_call()) return real_sem_post(semaphore);
  return around(CALL(sem_post, .object = semaphore, .wakes = true), [=] { return real_sem_post(semaphore); });
}

WRAPPER(int, sem_wait, (sem_t * semaphore)) {
  if (static_cast<std::uint32_t>(state_of_semaphore(semaphore)) != 0 && !takes_cheap_call())
    return real_sem_wait(semaphore);
  return around(CALL(sem_wait, .kind = WaitKind::kCondition, .object = semaphore), [=] {
    if (static_cast<std::uint32_t>(state_of_semaphore(semaphore)) == 0) before_sleep();
    return real_sem_wait(semaphore);
  });
}

WRAPPER(int, sem_timedwait, (sem_t * semaphore, const timespec* deadline)) {
  return around_timed(
      CALL(sem_timedwait, .kind = WaitKind::kCondition, .object = semaphore), {deadline, true, CLOCK_REALTIME},
      [=](const timespec* until) { return real_sem_timedwait(semaphore, until); }, failed_with_etimedout);
}

WRAPPER(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, const timespec* deadline)) {
  return around_timed(
      CALL(sem_clockwait, .kind = WaitKind::kCondition, .object = semaphore), {deadline, true, clock},
      [=](const timespec* until) { return real_sem_clockwait(semaphore, clock, until); }, failed_with_etimedout);
}

WRAPPER(int, semop, (int set, sembuf* operations, std::size_t count)) {
  return around(CALL(semop, .kind = WaitKind::kCondition, .object = kAnyDescriptor, .wakes = true),
                [=] { return real_semop(set, operations, count); });
}

/// A spinning thread that yields is waiting for a peer.
WRAPPER(int, sched_yield, ()) {
  if (Thread* const thread = locals.thread; thread != nullptr && is_experimenting()) {
    // Within an OpenMP barrier it is, and stays, a part of that wait.
    if (thread->stretching.clock.is_in_call() && thread->stretching.call.spins) return real_sched_yield();
    protocol::add(thread->slot->totals.yields, 1);
  }
  return around(CALL(sched_yield, .kind = WaitKind::kCondition, .spins = true), [] { return real_sched_yield(); });
}

namespace {
long other_call(long number, long word, long operation, long value, long timeout, long other, long mask);
}

/// Declared with every argument, which is how `syscall` itself takes them. Other calls go on by a jump, so that those
/// that return twice find the stack as their caller left it.
WRAPPER(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  const auto real = reinterpret_cast<decltype(&other_call)>(real_syscall.address.load(kRelaxed));
  return (number != SYS_futex && number != SYS_io_uring_enter && real != nullptr ? real : other_call)(number, a, b, c,
                                                                                                      d, e, f);
}

namespace {

/// A futex or io_uring call, or one that comes before the runtime has started.
[[gnu::noinline]] long other_call(long number, long word, long operation, long value, long timeout, long other,
                                  long mask) {
  const auto pass_on = [=] { return real_syscall(number, word, operation, value, timeout, other, mask); };
  if (number == SYS_io_uring_enter)
    return around(CALL(syscall, .kind = WaitKind::kOther, .object = kAnyRing, .wakes = true), pass_on);
  if (number != SYS_futex) return pass_on();
  Call call = CALL(syscall, .object = reinterpret_cast<void*>(word));
  const auto futex = [=](const timespec* time) {
    return real_syscall(long{SYS_futex}, word, operation, value, reinterpret_cast<long>(time), other, mask);
  };
  const auto* const time = reinterpret_cast<const timespec*>(timeout);
  const long command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
    call.kind = WaitKind::kCondition;
    const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    // Callers have looked at the word, and expect to sleep.
    const auto sleep = [&](const timespec* until) { return before_sleep(), futex(until); };
    return around_timed(call, {time, command == FUTEX_WAIT_BITSET, clock}, sleep, failed_with_etimedout);
  }
  call.kind = command == FUTEX_LOCK_PI ? WaitKind::kLock : WaitKind::kNone;
  call.wakes = command != FUTEX_LOCK_PI;
  return around(call, [&] { return futex(time); });
}

}  // namespace
}  // namespace causal::runtime
