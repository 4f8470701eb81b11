// Which locks a thread holds, so that all that is done under one lock can be a target.
#pragma once

#include <iterator>

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// Locks that share an entry hide one another, which keeps this to one store in the wrappers of a free mutex.
[[gnu::always_inline]] inline const volatile void*& entry_of_lock(const volatile void* lock) {
  return locals.held_locks[protocol::mix(0, reinterpret_cast<std::uintptr_t>(lock)) % std::size(locals.held_locks)];
}

[[gnu::always_inline]] inline void note_held(const volatile void* lock) { entry_of_lock(lock) = lock; }
[[gnu::always_inline]] inline void note_released(const volatile void* lock) { entry_of_lock(lock) = nullptr; }

/// Passes on the `result` of a call that takes `lock` if it returns 0.
[[gnu::always_inline]] inline int held_after(int result, const volatile void* lock) {
  if (result == 0) note_held(lock);
  return result;
}

/// To the stack that the thread has just captured. `released` is one that the call in progress has let go of.
void append_held_locks(Thread& thread, const void* released);
/// Like `send_sample`, for a wait for `lock`.
void send_lock_wait(Thread& thread, protocol::RecordHeader header, const void* lock);

}  // namespace causal::runtime
