// Stopping a running thread for some microseconds, to copy its registers and stack.
//
// A thread that works in short turns spends much of its runnable time in the queue, just woken or just after waking
// another. Stopping it there would show where it queues, and not where it uses the CPU. So we tell the two apart.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "libcausal/base/units.h"
#include "libcausal/process/interpreter.h"
#include "libcausal/process/process_memory.h"
#include "wallclock/stacks/processor.h"

namespace causal::wallclock {

struct StopRequest {
  int pid = 0;
  int tid = 0;
  std::size_t stack_bytes = 0;
  /// By how much the kernel's count of the thread's turns is known to fall short of that of its switches.
  std::int64_t uncounted_turns = 0;
  bool wants_chain = false;  ///< A `FrameChain`, which makes the stop longer.
  process::ScriptReader script;
};

/// Plain data, since it passes between processes.
struct BriefStop {
  enum class Outcome : std::uint8_t {
    kLeftAlone,
    kRefused,    ///< We may not trace it, or another tracer has it.
    kFutile,     ///< It was stopped where it uses no CPU time.
    kPreempted,  ///< It had lost its core in user mode, which can happen anywhere there.
    kAtWork,
  };

  int tid = 0;
  Outcome outcome = Outcome::kLeftAlone;
  std::int64_t uncounted_turns = 0;
  Nanoseconds time{};         ///< On the monotonic clock.
  Nanoseconds cpu_in_call{};  ///< What it used before it could stop.
  long call = -1;             ///< The one that it was in, if any.
  bool lost_core = false;     ///< It was on one, and left it before it stopped.
  outside::RegisterFile registers{};
  std::size_t stack_size = 0;
  std::uint64_t chain_start = 0;
  std::array<std::uint64_t, process::FrameChain::kLongest> chain{};  ///< Up to the first 0.
  std::size_t script_frames = 0;
};

/// Returns when the thread has run on. `is_needed` is as for `TracedThread::mend_call`.
BriefStop stop_briefly(const StopRequest& request, std::span<std::byte> stack, std::span<protocol::ScriptFrame> script,
                       std::atomic<bool>& is_needed);

}  // namespace causal::wallclock
