// A thread that wakes with a mutex in hand must pause for its wake, and is then not really here yet. A pause that kept
// the others out would start a convoy, so it unlocks the mutex for that time, where the program cannot tell.
#pragma once

#include <pthread.h>

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// Call before any attempt to lock that can fail. A failure tells the program that the holder is in its critical
/// section, so from then on the mutex is never unlocked for a pause.
void note_attempt(const void* mutex);

/// Books the thread's call. If this is true, unlock the mutex at once, and then call `end_unlock_for_pause`.
bool begin_unlock_for_pause(Thread& thread, const pthread_mutex_t* mutex);
void end_unlock_for_pause(const pthread_mutex_t* mutex);

}  // namespace causal::runtime
