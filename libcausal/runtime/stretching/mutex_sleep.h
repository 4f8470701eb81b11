// Sleeps on a mutex as glibc would, but returns before trying it again.
//
// glibc tries at once, when a thread whose wake is being stretched has not arrived yet. It would find the
// mutex held or free with the wrong odds, and those odds decide how often a hot mutex puts threads to sleep.
#pragma once

#include <linux/futex.h>
#include <pthread.h>

#include <cerrno>

#include "libcausal/runtime/loading/libc_layout.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

class MutexSleep {
 public:
  explicit MutexSleep(pthread_mutex_t* mutex) : mutex_(mutex->__data) {}

  /// False if the mutex is free, the deadline has passed, or the mutex is of a kind whose waits are best left to glibc.
  /// Inline, since the sampler unwinds a blocked thread from the wrapper's frame.
  [[gnu::always_inline]] bool sleep(const timespec* deadline = nullptr, clockid_t clock = CLOCK_MONOTONIC) {
    const int kind = __atomic_load_n(&mutex_.__kind, __ATOMIC_RELAXED);
    if (!libc_layout.knows_mutex || (kind & ~(kShared | kNeverElided)) != PTHREAD_MUTEX_NORMAL) return false;
    int state = kHeld;
    __atomic_compare_exchange_n(&mutex_.__lock, &state, kAwaited, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (state != kHeld && state != kAwaited) return false;
    before_sleep();
    const int operation = FUTEX_WAIT_BITSET | ((kind & kShared) != 0 ? 0 : FUTEX_PRIVATE_FLAG) |
                          (clock == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0);
    const long result =
        kernel(SYS_futex, &mutex_.__lock, operation, kAwaited, deadline, nullptr, FUTEX_BITSET_MATCH_ANY);
    has_slept_ = true;
    return result == 0 || result == -EAGAIN || result == -EINTR;
  }

  /// Call once the mutex is ours. An unlock wakes one sleeper, who must see to it that the next unlock wakes another.
  void pass_on_wake() const {
    if (has_slept_) __atomic_store_n(&mutex_.__lock, kAwaited, __ATOMIC_RELAXED);
  }

 private:
  // glibc's values of the lock word, and its bits of the kind that leave the word's meaning alone.
  static constexpr int kHeld = 1;
  static constexpr int kAwaited = 2;
  static constexpr int kShared = 128;
  static constexpr int kNeverElided = 512;

  decltype(pthread_mutex_t::__data)& mutex_;
  bool has_slept_ = false;
};

}  // namespace causal::runtime
