#pragma once

#include "libcausal/base/units.h"
#include "libcausal/process/process_memory.h"
#include "wallclock/stacks/processor.h"

namespace causal::wallclock {

/// The registers and stack of a thread that was on a core.
struct StackSnapshot {
  int tid = 0;
  Nanoseconds time{};  ///< On the monotonic clock.
  bool in_kernel = false;
  outside::RegisterFile registers{};
  process::StackMemory memory;
  std::vector<std::uint64_t> kernel_stack;  ///< Innermost first, if it was asked for.
};

inline std::uint64_t frame_pointer(const outside::RegisterFile& registers) {
  return registers[unwind::processor::context_index(unwind::processor::kFp)];
}

inline std::uint64_t stack_pointer(const outside::RegisterFile& registers) {
  return registers[unwind::processor::context_index(unwind::processor::kSp)];
}

}  // namespace causal::wallclock
