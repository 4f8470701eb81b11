// The keys of the wake board. A key is the same for the thread that waits and for the one that ends its wait.
#pragma once

#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {

enum class Subject : std::uint8_t {
  kPrivateObject = 1,  ///< A lock, condition, semaphore or futex, by `private_id`.
  kSharedObject,       ///< The same by address alone, for memory that a fork has left shared.
  kData,               ///< These three are of a channel.
  kRoom,
  kHangUp,
  kFileLock,
  kSystemV,
  kSignal,     ///< To a process. The end of a child sends one too.
  kStart,      ///< Of a program, by the process that will run it.
  kNextChild,  ///< The same by its parent, which does not know the child's id yet.
  kCore,       ///< By a thread and a core, which one that it has woken may have taken from it.
  kThreadEnd,
  kExit,
};

constexpr std::uint64_t key_of(Subject subject, std::uint64_t id) {
  return protocol::mix(protocol::mix(0, static_cast<std::uint64_t>(subject)), id);
}

inline std::uint64_t private_id(const void* object) {
  return protocol::mix(protocol::mix(0, process.pid), reinterpret_cast<std::uintptr_t>(object));
}

/// The calling thread, if a profiler has it and asks for wakes.
inline Thread* traced_thread() {
  Thread* const thread = locals.thread;
  return thread != nullptr && process.shared->wake_board.is_on.load(kRelaxed) && !stays_idle() ? thread : nullptr;
}

inline void leave_stamp(Subject subject, std::uint64_t id, const protocol::Stamp& stamp) {
  process.shared->wake_board.stamps.store(key_of(subject, id), stamp);
}

inline std::optional<protocol::Stamp> find_stamp(Subject subject, std::uint64_t id) {
  return process.shared->wake_board.stamps.find(key_of(subject, id));
}

}  // namespace causal::runtime
