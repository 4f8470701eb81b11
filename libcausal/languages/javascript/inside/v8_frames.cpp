#include "libcausal/languages/javascript/inside/v8_frames.h"

#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/frame_edge.h"

namespace causal::languages {
namespace {

bool is_object_pointer(std::uint64_t word) { return word % 8 == 1 && module_of(word) == kNoModule; }

bool is_frame_kind(std::uint64_t word) {
  constexpr std::uint64_t kMostKinds = 64;
  return word % 2 == 0 && word != 0 && word / 2 < kMostKinds;
}

}  // namespace

unwind::JitFrame V8Frames::at(const unwind::Registers& registers, const unwind::CodeReader& memory,
                              const unwind::CodeReader& stack) const {
  if (registers.pc_is_exact) {
    // Many built-ins make no frame. By the frame pointer alone, the place that called them would be lost.
    constexpr int kLongestBuiltin = 100;
    const unwind::Rule edge = unwind::rule_at_edge(memory, registers.pc, kLongestBuiltin);
    if (edge.kind == unwind::Rule::Kind::kFound &&
        call_before(memory, stack.at(registers.sp + edge.cfa_offset - 8)).is_call)
      return {true, edge};
  }
  if (!registers.fp_known || registers.fp < registers.sp) return {};
  unwind::JitFrame frame{true, unwind::frame_pointer_rule()};
  const std::uint64_t context = stack.at(registers.fp - 8);
  if (registers.fp + function_slot_ < registers.sp || is_frame_kind(context)) return frame;
  const std::uint64_t function = stack.at(registers.fp + function_slot_);
  if (!is_object_pointer(context) || !is_object_pointer(function)) return {};
  if (const std::uint64_t info = memory.at(function - 1 + function_info_); is_object_pointer(info))
    frame.bytecode = code_address(unwind::kBytecodeModule, info - 1);
  return frame;
}

}  // namespace causal::languages
