// When a thread that has just got a mutex gives it back for a pause.
//
// While its wake is being stretched, the thread is not here yet. Others could take the mutex
// meanwhile, and a pause that kept them out would start a convoy.
#pragma once

#include <pthread.h>

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// Call before any attempt to lock that can fail. A failure tells the program that the holder is in its critical
/// section, so from then on the mutex is never given back.
void note_attempt(const void* mutex);

/// Books the thread's call. If this is true, unlock the mutex at once, and then call `end_giving_back`.
bool begin_giving_back(Thread& thread, const pthread_mutex_t* mutex);
void end_giving_back(const pthread_mutex_t* mutex);

}  // namespace causal::runtime
