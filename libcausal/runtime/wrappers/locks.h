// How a call ends that returns with a mutex held.
#pragma once

#include <pthread.h>
#include <threads.h>

#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

/// Like `leave`, but a long pause is taken without the mutex, which is held again on return.
void leave_holding(Thread& thread, const Call& call, pthread_mutex_t* mutex);
void leave_holding(Thread& thread, const Call& call, mtx_t* mutex);

/// The last argument of `around` for a call that holds `mutex` if it returns 0.
template <class Mutex>
auto holding(Mutex* mutex) {
  return [mutex](Thread& thread, const Call& call, int result) {
    result == 0 ? leave_holding(thread, call, mutex) : leave(thread, call);
  };
}

}  // namespace causal::runtime
