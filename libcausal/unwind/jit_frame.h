#pragma once

#include <cstdint>

#include "libcausal/base/code_address.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

/// Its offsets are addresses in one process of bytecode, or of a runtime's record of a function.
constexpr ModuleId kBytecodeModule = 0xfffe;

/// What a language's runtime tells of a frame of the code that it has generated.
struct JitFrame {
  bool is_known = false;
  Rule rule{};  ///< `Kind::kNone` if the stack is cut here.
  bool shows_pc = true;
  /// In `kBytecodeModule`, for a frame whose pc does not tell what it runs. In a stack it follows the pc.
  CodeAddress bytecode = 0;
};

/// For a return address at `offset` from the stack pointer, with the caller's frame pointer still in its register.
constexpr Rule frameless_rule(std::int32_t offset) {
  return {.kind = Rule::Kind::kFound,
          .cfa_register = processor::kSp,
          .saved = {Saved::kAtCfa, Saved::kUnchanged, Saved::kLost},
          .cfa_offset = offset + 8,
          .operand = {-8, 0, 0}};
}

/// For a frame of `size` bytes that end with the caller's frame pointer and the return address.
constexpr Rule sized_frame_rule(std::int32_t size) {
  Rule rule = frame_pointer_rule();
  rule.cfa_register = processor::kSp;
  rule.cfa_offset = size;
  return rule;
}

}  // namespace causal::unwind
