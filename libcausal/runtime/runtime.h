// The runtime's state in one process.
//
// Rules for all code in this folder:
// - It uses no allocator, C++ runtime, thread or lasting descriptor, and it never prints or aborts. When something
//   fails, the program runs on unprofiled and the loss is counted.
// - It leaves errno and dlerror as they were. System calls of its own go through system.h.
// - Whatever the tick handler can reach takes no lock that it would wait for.
// - Wrappers hold no object with a destructor: cancellation and longjmp pass through them.
#pragma once

#include <cstdint>
#include <span>

#include "libcausal/protocol/shared.h"
#include "libcausal/runtime/system.h"

namespace causal::runtime {

struct Process {
  protocol::Shared* shared;     ///< Null when the process is not profiled.
  protocol::Settings settings;  ///< A copy, for the paths where a load counts.
  const char* preload_path;     ///< How LD_PRELOAD names this library.
  int pid;
  /// In another PID namespace, whose ids the profiler cannot use: the last ancestor outside it. Otherwise 0.
  int outer_parent;
  bool has_started_threads;
  bool has_forked;  ///< Or is such a copy itself.
  Nanos scheduler_tick;
  std::uintptr_t page_size;
  AddressRange own_code;
  AddressRange allocation_code;  ///< Of libcausal-alloc.so, if that is loaded.
};

extern Process process;

/// Sets the runtime up on the first call: wrappers can run before our constructor. Says whether it is profiling.
bool ensure_started();

inline bool is_experimenting() { return process.settings.mode == protocol::Mode::kExperiment; }

/// False in a child of `vfork`, whose memory is its parent's, or of a bare `clone`.
inline bool is_own_process() { return kernel(SYS_getpid) == process.pid; }

/// Whether the profiler has shown no sign of life for so long that sampling is a waste.
inline bool is_profiler_silent(Nanos time) {
  constexpr Nanos kPatience = 10 * kSecond;  // It may be reading a large program's debug information.
  return time > process.shared->board.expiry.load(kRelaxed) + kPatience;
}

inline bool is_abandoned(Nanos time) { return process.outer_parent != 0 || is_profiler_silent(time); }

/// Makes the state that a new process has copied from its parent its own.
void continue_in_child();

/// Fills in the process id and the size. A record that fits no ring is counted as lost.
void send(protocol::RecordHeader header, std::span<const std::uint64_t> payload = {});

/// Waits until the profiler has acted on what was sent so far.
void await_reading();

template <class Payload>
void send_struct(const protocol::RecordHeader& header, const Payload& payload) {
  constexpr std::size_t kWordBytes = 8;
  std::uint64_t words[sizeof(Payload) / kWordBytes];
  __builtin_memcpy(words, &payload, sizeof words);
  send(header, words);
}

}  // namespace causal::runtime
