#pragma once

#include <cstdint>
#include <span>

#include "libcausal/protocol/records.h"
#include "libcausal/protocol/script_frames.h"
#include "libcausal/unwind/registers.h"

namespace causal::runtime {

struct CapturedStack {
  CodeAddress frames[protocol::kMaxFrames];  ///< Innermost first, without the runtime's own.
  std::uint32_t depth;
  bool truncated;
  // Room for putting an interpreter's frames among the native ones.
  std::uint64_t stack_pointers[protocol::kMaxFrames];
  CodeAddress native[protocol::kMaxFrames];
  protocol::ScriptFrame script[protocol::kMaxFrames];

  [[nodiscard]] std::span<const CodeAddress> span() const { return {frames, depth}; }
};

/// `own_stack` is the thread's stack, which needs no checks. Async-signal-safe.
void capture_stack(unwind::Registers registers, AddressRange own_stack, CapturedStack& stack);

/// The stack of the wrapper that calls this. `callee` is the function that it called, or null.
void capture_wrapper_stack(const void* callee, AddressRange own_stack, CapturedStack& stack);

}  // namespace causal::runtime
