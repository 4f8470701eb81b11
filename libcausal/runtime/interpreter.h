// What the runtime asks of an interpreter in its process. Each has its answers in libcausal/languages/NAME/inside.
#pragma once

#include <link.h>

#include <atomic>
#include <span>

#include "libcausal/protocol/script_frames.h"
#include "libcausal/protocol/time.h"

/// Defines an `Interpreter`. The linker gathers them.
#define INTERPRETER [[gnu::used, gnu::section("causal_interpreters")]] constinit ::causal::runtime::Interpreter

namespace causal::runtime {

/// A timer of an event loop, which keeps its deadlines itself.
struct LoopTimer {
  protocol::Nanos delay = 0;
  bool is_sleep = false;  ///< A task does nothing but wait for it.
};

/// Where a thread is, which decides what may be asked of an interpreter.
enum class Occasion : std::uint8_t {
  kLoad,       ///< The interpreter has just been adopted.
  kTick,       ///< In a signal handler.
  kBeforeWait  ///< About to sleep, poll or read, which an interpreter never does under one of its own mutexes.
};

/// All but the first are about the calling thread, and are async-signal-safe.
struct alignas(64) Interpreter {
  /// Whether the module is this interpreter, in a version that can be read.
  bool (*adopt)(const link_map& module);
  /// Names the frames too, and returns how many there are. `stack` is the native one, which needs no checks.
  std::size_t (*read_frames)(AddressRange stack, std::span<protocol::ScriptFrame> frames);
  /// Whether a condition is a part of the lock that gives the right to run. `mutex` is null unless it is waited at.
  bool (*is_own_lock)(const void* condition, const void* mutex);
  /// Tells apart the places in the script, for a call on `object`. 0 if that is no time to ask.
  std::uint64_t (*place_at)(const void* object);
  /// The timer whose deadline will be counted from the clock reading that `caller` is making, if any.
  LoopTimer (*timer_being_set)(const void* caller);
  /// How long from now the timer is due that the coming poll waits for; 0 if it is no poll of an event loop.
  protocol::Nanos (*time_to_timer)();
  /// Sees to it that the functions on the `SearchBoard` are counted while a profiler `is_there`, and only then.
  void (*follow_searches)(bool is_there, Occasion occasion);
};

extern std::atomic<const Interpreter*> adopted_interpreter;

/// Null if the process has none.
inline const Interpreter* interpreter() { return adopted_interpreter.load(std::memory_order_acquire); }

void look_for_interpreter(const link_map& module);
/// After modules were unloaded.
void check_interpreter();

}  // namespace causal::runtime
