#pragma once

#include "libcausal/profile/units.h"
#include "wallclock/process_memory.h"
#include "wallclock/processor.h"

namespace causal {

/// The registers and stack of a thread that was on a core.
struct StackSnapshot {
  int tid = 0;
  Nanoseconds time{};  ///< On the monotonic clock.
  bool in_kernel = false;
  outside::RegisterFile registers{};
  StackMemory memory;
};

inline std::uint64_t stack_pointer(const outside::RegisterFile& registers) {
  return registers[unwind::processor::context_index(unwind::processor::kSp)];
}

}  // namespace causal
