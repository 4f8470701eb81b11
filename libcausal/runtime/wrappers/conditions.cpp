// Condition variables, barriers and semaphores.
#include <pthread.h>
#include <semaphore.h>
#include <sys/sem.h>
#include <threads.h>

#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/loading/libc_layout.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/locks.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

constexpr char kConditionVersion[] = "GLIBC_2.3.2";

unsigned flags_and_waiters(const void* condition) {
  return __atomic_load_n(static_cast<const unsigned*>(condition) + libc_layout.condition_word.value_or(0),
                         __ATOMIC_RELAXED);
}

bool is_awaited(const void* condition) {
  return !libc_layout.condition_word || (flags_and_waiters(condition) >> 3) != 0;
}

/// None if its clock is not known. The wait is then not stretched, which the self-check shows.
Timeout timeout_of(const pthread_cond_t* condition, const timespec* deadline) {
  if (!libc_layout.condition_word) return {};
  return {deadline, true, (flags_and_waiters(condition) & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME};
}

Call wait_at(const pthread_cond_t* condition, const pthread_mutex_t* mutex) {
  const Interpreter* const running = stays_idle() ? nullptr : interpreter();
  const bool is_for_turn = running != nullptr && running->is_own_lock(condition, mutex);
  return {.kind = is_for_turn ? WaitKind::kInterpreterLock : WaitKind::kCondition,
          .object = condition,
          .mutex = mutex,
          .is_contention = is_for_turn};
}

Call operating_on(int set) {
  return {
      .kind = WaitKind::kCondition, .object = kAnyDescriptor, .wakes = true, .medium = Medium::kSystemV, .peer = set};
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
      CALL(pthread_cond_wait, wait_at(condition, mutex)), [=] { return real_pthread_cond_wait(condition, mutex); },
      holding(mutex));
}

VERSIONED_WRAPPER(int, pthread_cond_timedwait,
                  (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* deadline), kConditionVersion) {
  return around_timed(
      CALL(pthread_cond_timedwait, wait_at(condition, mutex)), timeout_of(condition, deadline),
      [=](const timespec* until) {
        return real_pthread_cond_timedwait(condition, mutex, until == nullptr ? deadline : until);
      },
      is_etimedout, holding(mutex));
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
  return around(CALL(semop, operating_on(set)), [=] { return real_semop(set, operations, count); });
}

WRAPPER(int, semtimedop, (int set, sembuf* operations, std::size_t count, const timespec* timeout)) {
  // The same error says that a call which must not wait would have.
  const auto has_expired = [=](int result) {
    return result == -1 && errno == EAGAIN && std::none_of(operations, operations + count, [](const sembuf& one) {
             return (one.sem_flg & IPC_NOWAIT) != 0;
           });
  };
  return around_timed(
      CALL(semtimedop, operating_on(set)), {timeout},
      [=](const timespec* time) { return real_semtimedop(set, operations, count, time); }, has_expired);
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

ALIAS(__sched_yield, sched_yield)
ALIAS(thrd_yield, sched_yield)

}  // namespace causal::runtime
