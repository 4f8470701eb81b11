#include "libcausal/unwind/frame_edge.h"

#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/x86_64_instruction.h"

namespace causal::unwind {

#ifdef __x86_64__

namespace {

// As instructions number them.
constexpr unsigned kRsp = 4;
constexpr unsigned kRbp = 5;

bool is_push(const x86_64::Instruction& instruction) { return (instruction.opcode & ~7U) == 0x50; }
bool is_pop(const x86_64::Instruction& instruction) { return (instruction.opcode & ~7U) == 0x58; }

bool moves(const x86_64::Instruction& instruction, unsigned from, unsigned to) {
  return !instruction.is_memory && ((instruction.opcode == 0x89 && instruction.reg == from && instruction.base == to) ||
                                    (instruction.opcode == 0x8b && instruction.reg == to && instruction.base == from));
}

bool computes_stack_pointer(const x86_64::Instruction& instruction) {
  return (instruction.opcode == 0x81 || instruction.opcode == 0x83) && !instruction.is_memory &&
         instruction.base == kRsp;
}

/// How far an instruction moves the stack pointer up.
std::int32_t stack_rise(const x86_64::Instruction& instruction) {
  enum { kAdd = 0, kSubtract = 5, kPush = 6 };
  const unsigned operation = instruction.reg % 8;
  if (computes_stack_pointer(instruction))
    return operation == kAdd ? instruction.immediate : operation == kSubtract ? -instruction.immediate : 0;
  const bool pushes_operand =
      instruction.opcode == 0x68 || instruction.opcode == 0x6a || (instruction.opcode == 0xff && operation == kPush);
  return is_pop(instruction) ? 8 : is_push(instruction) || pushes_operand ? -8 : 0;
}

/// So V8 leaves a frame before a tail call.
bool follows_frame_pointer(const x86_64::Instruction& instruction) {
  return instruction.opcode == 0x8b && instruction.is_memory && instruction.reg == kRbp && instruction.base == kRbp &&
         instruction.displacement == 0;
}

/// Also a call, or any change of the stack pointer but by a constant.
bool needs_frame(const x86_64::Instruction& instruction) {
  enum { kCall = 2, kAnd = 4 };
  const unsigned opcode = instruction.opcode;
  return instruction.length == 0 || follows_frame_pointer(instruction) || opcode == 0xe8 || opcode == 0xc9 ||
         (opcode == 0xff && instruction.reg % 8 == kCall) ||
         ((opcode == 0x8b || opcode == 0x8d) && instruction.reg == kRsp) ||
         (opcode == 0x89 && !instruction.is_memory && instruction.base == kRsp) ||
         (computes_stack_pointer(instruction) && instruction.reg % 8 == kAnd);
}

bool leaves(const x86_64::Instruction& instruction) {
  constexpr unsigned kJump = 4;
  return instruction.opcode == 0xc3 || instruction.opcode == 0xc2 ||
         (instruction.opcode == 0xff && instruction.reg % 8 == kJump);
}

}  // namespace

Rule rule_at_edge(const CodeReader& code, std::uint64_t pc, int most_steps) {
  std::int32_t risen = 0;
  for (int steps = 0; steps < most_steps; ++steps) {
    const x86_64::Instruction instruction = x86_64::decode(code, pc);
    if (needs_frame(instruction)) break;
    if (leaves(instruction) || (is_push(instruction) && instruction.reg == kRbp))
      return risen >= 0 ? frameless_rule(risen) : Rule{};
    if (moves(instruction, kRsp, kRbp) || (is_pop(instruction) && instruction.reg == kRbp))
      return risen >= 0 ? sized_frame_rule(risen + 16) : Rule{};
    risen += stack_rise(instruction);
    pc += instruction.length + (instruction.opcode == 0xe9 || instruction.opcode == 0xeb ? instruction.immediate : 0);
  }
  return {};
}

std::int32_t pushed_between(const CodeReader& code, std::uint64_t pc, std::uint64_t end) {
  std::int32_t pushed = 0;
  while (pc < end) {
    const x86_64::Instruction instruction = x86_64::decode(code, pc);
    pushed -= stack_rise(instruction);
    pc += instruction.length == 0 ? 1 : instruction.length;
  }
  return pushed;
}

#else

Rule rule_at_edge(const CodeReader& /*code*/, std::uint64_t /*pc*/, int /*most_steps*/) { return {}; }
std::int32_t pushed_between(const CodeReader& /*code*/, std::uint64_t /*pc*/, std::uint64_t /*end*/) { return 0; }

#endif

}  // namespace causal::unwind
