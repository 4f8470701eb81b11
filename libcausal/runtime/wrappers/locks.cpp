// Mutexes, reader-writer locks and spin locks.
#include "libcausal/runtime/wrappers/locks.h"

#include "libcausal/runtime/sampling/held_locks.h"
#include "libcausal/runtime/stretching/mutex_sleep.h"
#include "libcausal/runtime/stretching/unlock_for_pause.h"

namespace causal::runtime {
namespace {

/// glibc's lock word: 0 when free, 1 when held, and anything else when it may have waiters.
/// Acting on a stale value only leaves one wait unseen.
template <class Mutex>
int state_of(Mutex* mutex) {
  return __atomic_load_n(&reinterpret_cast<pthread_mutex_t*>(mutex)->__data.__lock, __ATOMIC_RELAXED);
}

/// By the owner's field: reading the lock word between two atomic operations on it stalls Intel's processors.
template <class Mutex>
bool is_held(Mutex* mutex) {
  constexpr int kTypeBits = 3;
  const auto& fields = reinterpret_cast<pthread_mutex_t*>(mutex)->__data;
  const int owner = __atomic_load_n(&fields.__owner, __ATOMIC_RELAXED);
  if (owner == 0) return false;
  // A recursive mutex lets its owner in again.
  const bool is_own = locals.thread != nullptr && owner == locals.thread->tid;
  return !is_own || (fields.__kind & kTypeBits) != PTHREAD_MUTEX_RECURSIVE;
}

template <class Lock>
[[gnu::noinline]] int timed_call(Real<int(Lock*)>& real, Lock* lock, Call call, void* return_address, void* sp,
                                 bool (*must_sleep)(Lock*) = nullptr) {
  call.object = const_cast<std::remove_volatile_t<Lock>*>(lock);
  return around(located(call, real.address, return_address, sp), [&] {
    if (must_sleep != nullptr && must_sleep(lock)) before_sleep();
    return call.wakes ? real(lock) : held_after(real(lock), lock);
  });
}

/// A call that nobody waits for still starts a segment, as long as such calls are not too many. That may pause the
/// thread, and another may come for the lock meanwhile.
template <auto kIsContended, class Lock>
[[gnu::always_inline]] inline bool meets_contention(Lock* lock) {
  if (__builtin_expect(kIsContended(lock), 0)) return true;
  return pass_cheap_site(lock) && kIsContended(lock);
}

template <auto kIsContended, class Lock>
[[gnu::always_inline]] inline int lock_call(Real<int(Lock*)>& real, Lock* lock, Call call) {
  const bool is_contended = meets_contention<kIsContended>(lock);
  if (call.wakes) note_released(lock);
  if (!is_contended && !call.wakes) note_held(lock);
  if (!is_contended) return real(lock);
  return timed_call<Lock>(real, lock, call, __builtin_return_address(0), __builtin_dwarf_cfa(),
                          call.wakes ? nullptr : kIsContended);
}

constexpr Call kTakes{.kind = WaitKind::kLock, .is_contention = true};
constexpr Call kSpins{.kind = WaitKind::kLock, .spins = true};
constexpr Call kReleases{.wakes = true, .is_contention = true};

template <class Mutex>
bool has_waiters(Mutex* mutex) {
  return static_cast<unsigned>(state_of(mutex)) > 1;
}

template <class Mutex>
void pause_without(Thread& thread, Call call, Mutex* mutex, Real<int(Mutex*)>& lock, Real<int(Mutex*)>& unlock) {
  // After this many, the thread keeps the mutex, so that we cannot starve it.
  constexpr int kMostReturns = 3;
  auto* const native = reinterpret_cast<pthread_mutex_t*>(mutex);
  // glibc counts a condition's waiters as users of the mutex, and refuses to destroy it under them.
  const unsigned users = call.kind == WaitKind::kCondition ? 1 : 0;
  for (int returns = 0; returns < kMostReturns && begin_unlock_for_pause(thread, native); ++returns) {
    // Clean-up handlers expect the mutex, and a signal's handler may reach a cancellation point.
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    native->__data.__nusers += users;
    unlock(mutex);
    end_unlock_for_pause(native);
    leave(thread, call);
    call.kind = kTakes.kind;
    call.is_contention = true;
    call.keeps_deadline = false;
    call.object = mutex;
    call.mutex = nullptr;
    const bool waits = is_held(mutex) && enter(call) != nullptr;
    lock(mutex);
    native->__data.__nusers -= users;
    pthread_setcancelstate(cancel_state, nullptr);
    if (!waits) return;
  }
  leave(thread, call);
}

/// In an experiment, the thread pauses after each sleep and before it tries the mutex again.
template <class Mutex>
[[gnu::noinline]] int take_contended(Real<int(Mutex*)>& real, Mutex* mutex, void* return_address, void* sp) {
  Call call = located(kTakes, real.address, return_address, sp);
  call.object = mutex;
  MutexSleep waiter(reinterpret_cast<pthread_mutex_t*>(mutex));
  Thread* thread = enter(call);
  processor::save_frame_registers();
  while (thread != nullptr && is_experimenting() && waiter.sleep()) {
    leave(*thread, call);
    thread = is_held(mutex) ? enter(call) : nullptr;
  }
  const int result = real(mutex);
  if (result == 0) waiter.pass_on_wake();
  if (thread != nullptr) holding(mutex)(*thread, call, result);
  return held_after(result, mutex);
}

template <class Mutex>
[[gnu::always_inline]] inline int take(Real<int(Mutex*)>& real, Mutex* mutex) {
  if (meets_contention<is_held<Mutex>>(mutex))
    return take_contended(real, mutex, __builtin_return_address(0), __builtin_dwarf_cfa());
  note_held(mutex);
  return real(mutex);
}

/// The same, for one that gives up at a deadline. `lock(time)` makes the call.
template <class Lock>
[[gnu::always_inline]] inline int take_by(const Call& call, const Timeout& timeout, pthread_mutex_t* mutex, Lock lock) {
  note_attempt(mutex);
  MutexSleep waiter(mutex);
  const bool can_sleep = is_experimenting() && locals.thread != nullptr && locals.thread->is_enrolled() &&
                         (timeout.clock == CLOCK_MONOTONIC || timeout.clock == CLOCK_REALTIME);
  return around_timed(
      call, timeout,
      [&](const timespec* until) {
        while (can_sleep && waiter.sleep(until, timeout.clock)) {
          leave(*locals.thread, call);
          if (is_held(mutex)) enter(call);
        }
        const int result = lock(until);
        if (result == 0) waiter.pass_on_wake();
        return result;
      },
      is_etimedout);
}

template <class Lock>
[[gnu::always_inline]] inline int take_by(const Call& call, const Timeout& timeout, pthread_rwlock_t* /*lock*/,
                                          Lock lock) {
  return around_timed(call, timeout, lock, is_etimedout);
}

/// In glibc's word of readers, these bits say that a writer holds the lock, and that readers wait for one.
constexpr unsigned kWriterBits = 2 | 4;
constexpr unsigned kReaderShift = 3;

unsigned state_of(pthread_rwlock_t* lock) { return __atomic_load_n(&lock->__data.__readers, __ATOMIC_RELAXED); }
bool has_writer(pthread_rwlock_t* lock) { return (state_of(lock) & kWriterBits) != 0; }
bool has_readers(pthread_rwlock_t* lock) { return (state_of(lock) >> kReaderShift) != 0; }

bool has_holder(pthread_rwlock_t* lock) { return has_writer(lock) || has_readers(lock); }

bool is_awaited(pthread_rwlock_t* lock) {
  return has_writer(lock) &&
         (has_readers(lock) || __atomic_load_n(&lock->__data.__writers_futex, __ATOMIC_RELAXED) > 1);
}

}  // namespace

WRAPPER(int, pthread_mutex_unlock, (pthread_mutex_t * mutex)) {
  return lock_call<has_waiters<pthread_mutex_t>>(real_pthread_mutex_unlock, mutex, kReleases);
}

WRAPPER(int, pthread_mutex_lock, (pthread_mutex_t * mutex)) { return take(real_pthread_mutex_lock, mutex); }

/// C11 lets `mtx_trylock` fail without a reason, so that needs no wrapper.
WRAPPER(int, pthread_mutex_trylock, (pthread_mutex_t * mutex)) {
  note_attempt(mutex);
  // A pause that is not taken here would come at the unlock, with the mutex held.
  pass_cheap_site();
  return held_after(real_pthread_mutex_trylock(mutex), mutex);
}

WRAPPER(int, mtx_timedlock, (mtx_t * mutex, const timespec* deadline)) {
  note_attempt(mutex);
  return around_timed(
      CALL(mtx_timedlock, .kind = WaitKind::kLock, .object = mutex, .is_contention = is_held(mutex)),
      {deadline, true, CLOCK_REALTIME},
      [=](const timespec* until) { return held_after(real_mtx_timedlock(mutex, until), mutex); },
      [](int result) { return result == thrd_timedout; });
}

WRAPPER(int, mtx_unlock, (mtx_t * mutex)) { return lock_call<has_waiters<mtx_t>>(real_mtx_unlock, mutex, kReleases); }
WRAPPER(int, mtx_lock, (mtx_t * mutex)) { return take(real_mtx_lock, mutex); }

void leave_holding(Thread& thread, const Call& call, pthread_mutex_t* mutex) {
  pause_without(thread, call, mutex, real_pthread_mutex_lock, real_pthread_mutex_unlock);
}

void leave_holding(Thread& thread, const Call& call, mtx_t* mutex) {
  pause_without(thread, call, mutex, real_mtx_lock, real_mtx_unlock);
}

WRAPPER(int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock)) {
  return lock_call<has_writer>(real_pthread_rwlock_rdlock, lock, kTakes);
}

WRAPPER(int, pthread_rwlock_wrlock, (pthread_rwlock_t * lock)) {
  return lock_call<has_holder>(real_pthread_rwlock_wrlock, lock, kTakes);
}

WRAPPER(int, pthread_rwlock_unlock, (pthread_rwlock_t * lock)) {
  return lock_call<is_awaited>(real_pthread_rwlock_unlock, lock, kReleases);
}

WRAPPER(int, pthread_spin_lock, (pthread_spinlock_t * lock)) {
  if (!takes_cheap_call()) return held_after(real_pthread_spin_lock(lock), lock);
  return timed_call(real_pthread_spin_lock, lock, kSpins, __builtin_return_address(0), __builtin_dwarf_cfa());
}

WRAPPER(int, pthread_spin_unlock, (pthread_spinlock_t * lock)) {
  pass_cheap_site();
  note_released(lock);
  return real_pthread_spin_unlock(lock);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `Lock` is a type.
#define TIMED_LOCK_WRAPPERS(Lock, timed, clocked, is_taken)                                                      \
  WRAPPER(int, timed, (Lock * lock, const timespec* deadline)) {                                                 \
    return take_by(CALL(timed, .kind = WaitKind::kLock, .object = lock, .is_contention = is_taken(lock)),        \
                   {deadline, true, CLOCK_REALTIME}, lock,                                                       \
                   [=](const timespec* until) { return held_after(real_##timed(lock, until), lock); });          \
  }                                                                                                              \
  WRAPPER(int, clocked, (Lock * lock, clockid_t clock, const timespec* deadline)) {                              \
    return take_by(CALL(clocked, .kind = WaitKind::kLock, .object = lock, .is_contention = is_taken(lock)),      \
                   {deadline, true, clock}, lock,                                                                \
                   [=](const timespec* until) { return held_after(real_##clocked(lock, clock, until), lock); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

TIMED_LOCK_WRAPPERS(pthread_mutex_t, pthread_mutex_timedlock, pthread_mutex_clocklock, is_held)
TIMED_LOCK_WRAPPERS(pthread_rwlock_t, pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, has_writer)
TIMED_LOCK_WRAPPERS(pthread_rwlock_t, pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, has_holder)

}  // namespace causal::runtime
