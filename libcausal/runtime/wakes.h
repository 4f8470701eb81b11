// Who last woke whom. A thread that resumes finds its waker under the object that it waited on.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// Which descriptor leads to which is not known, so they and child processes count as one object.
inline const void* const kAnyDescriptor = nullptr;

inline protocol::Wake& wake_of(const void* object) {
  return process.shared->wakes[protocol::mix(0, reinterpret_cast<std::uintptr_t>(object)) % protocol::Shared::kWakes];
}

/// In an experiment the thread must just have settled.
inline void note_wake(const Thread& thread, const void* object) {
  protocol::Wake& wake = wake_of(object);
  if (!is_experimenting()) {
    if (wake.tid.load(kRelaxed) != thread.tid) wake.tid.store(thread.tid, kRelaxed);
    return;
  }
  // Stores alone do not wait for the cache line, which all threads that do input and output share.
  wake.tid.store(thread.tid, kRelaxed);
  wake.time.store(thread.account.settled_at, kRelaxed);
  wake.delay.store(thread.account.paid, kRelaxed);
}

}  // namespace causal::runtime
