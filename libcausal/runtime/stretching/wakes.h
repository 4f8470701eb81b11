// Who last woke whom. A thread that resumes finds its waker under the object that it waited on.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// Objects that are no address. A recording takes all descriptors and child processes for one.
inline const void* const kAnyDescriptor = nullptr;
inline const void* const kAnyPeerDescriptor = reinterpret_cast<const void*>(1);
inline const void* const kAnyRing = reinterpret_cast<const void*>(2);
inline const void* const kOwnExec = reinterpret_cast<const void*>(3);

/// With a `pid` of 0, the object of that address in any process.
inline protocol::Wake& wake_of(const void* object, int pid = 0) {
  const std::uint64_t key = protocol::mix(protocol::mix(0, pid), reinterpret_cast<std::uintptr_t>(object));
  return process.shared->wakes[key % protocol::Shared::kWakes];
}

/// For recordings.
inline void note_waker(const Thread& thread, const void* object) {
  protocol::Wake& wake = wake_of(object);
  if (wake.tid.load(kRelaxed) != thread.tid) wake.tid.store(thread.tid, kRelaxed);
}

/// For experiments. An address may be private or in shared memory, so it is stamped as both.
inline void stamp_wake_of(const Thread& thread, const void* object, Nanos time) {
  for (const int pid : {process.pid, 0}) {
    protocol::Wake& wake = wake_of(object, pid);
    wake.tid.store(thread.tid, kRelaxed);
    wake.time.store(time, kRelaxed);
  }
}

/// When another thread last stamped it, or 0. One of this process counts first, if it did so after `since`.
inline Nanos last_wake_of(const Thread& thread, const void* object, Nanos since = kNever) {
  const auto time_of = [&](const protocol::Wake& wake) {
    return wake.tid.load(kRelaxed) == thread.tid ? 0 : wake.time.load(kRelaxed);
  };
  const Nanos own = time_of(wake_of(object, process.pid));
  return own >= since ? own : time_of(wake_of(object));
}

}  // namespace causal::runtime
