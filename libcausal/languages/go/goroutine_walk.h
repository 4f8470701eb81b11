// Go runs on several stacks: each goroutine's, each thread's system stack, and one for signals.
//
// Within a stack, the table's frame sizes lead to each caller. From one stack to the next only frame pointers do. A
// running thread has moved on when we come to read it, so there they are the ones that were followed at the sample.
#pragma once

#include <cstdint>
#include <optional>

#include "libcausal/languages/go/calls_of_c.h"
#include "libcausal/languages/go/frame_shapes.h"
#include "libcausal/symbols/stack_walker.h"

namespace causal::languages::go {

/// One walk over consecutive frames of Go.
class GoroutineWalk {
 public:
  GoroutineWalk(FrameShapes& shapes, CallsOfC& calls_of_c, symbols::StackWalker::Walk& walk)
      : shapes_(shapes), calls_of_c_(calls_of_c), walk_(walk), registers_(walk.registers), memory_(&walk.memory) {}

  unwind::Step run();

 private:
  unwind::Step leave(const FrameShape& shape);
  unwind::Step leave_call(const FrameShape& shape);
  unwind::Step leave_signal();
  bool has_return_address(const FrameShape& shape, unwind::Registers registers, process::StackMemory& memory);
  bool is_on_callers_stack(const FrameShape& shape) { return has_return_address(shape, registers_, *memory_); }
  unwind::Step leave_by_frame_pointer(const FrameShape& shape);
  unwind::Step follow_chain(const FrameShape& first, bool owns_frame_pointer);
  void add_skipped_caller(const FrameShape& callee, std::uint64_t return_address);
  unwind::Step leave_call_of_c(const FrameShape& shape);
  void read_live_from(std::uint64_t address);

  FrameShapes& shapes_;
  CallsOfC& calls_of_c_;
  symbols::StackWalker::Walk& walk_;
  unwind::Registers& registers_;
  process::StackMemory* memory_;
  std::optional<process::StackMemory> other_stack_;
  bool has_switched_ = false;
};

}  // namespace causal::languages::go
