#include "libcausal/languages/java/inside/hotspot_frames.h"

#include "libcausal/unwind/call_site.h"
#include "libcausal/unwind/frame_edge.h"
#include "libcausal/unwind/unwind.h"

namespace causal::languages {
namespace {

// Below an interpreted frame's pointer. See frame_x86.hpp.
constexpr std::int32_t kCallersStackPointer = 8;
constexpr std::int32_t kMethodSlot = 24;
constexpr std::int32_t kBytecodeSlot = 64;
constexpr std::int32_t kBytecodeSlotInJava8 = 56;
constexpr unsigned kBytecodeRegister = 13;

/// A class file allows no more bytes of code in a method, nor more local variables.
constexpr std::uint64_t kLargestMethod = 1 << 16;

/// The interpreter puts its local variables on top of the caller's frame, so it notes where that ended.
constexpr unwind::Rule kInterpretedRule{.kind = unwind::Rule::Kind::kFound,
                                        .cfa_register = unwind::processor::kFp,
                                        .cfa_is_indirect = true,
                                        .saved = {unwind::Saved::kAtFp, unwind::Saved::kAtFp, unwind::Saved::kLost},
                                        .cfa_offset = -kCallersStackPointer,
                                        .operand = {8, 0, 0}};

}  // namespace

unwind::JitFrame HotSpotFrames::at(unwind::Registers& registers) const {
  if (unwind::processor::kHasLinkRegister) return {};
  const std::uint64_t pc = registers.lookup_pc();
  if (cache.interpreter(structures).contains(pc)) return interpreted(registers);
  const CodeBlob blob = cache.blob_at(structures, pc);
  if (blob.header == 0) return {};
  return {true, registers.pc_is_exact ? rule_when_interrupted(blob, registers) : rule_when_calling(blob, registers)};
}

bool HotSpotFrames::is_generated(std::uint64_t address) const {
  return cache.blob_at(structures, address - 1).header != 0;
}

std::uint64_t HotSpotFrames::return_address(const unwind::Rule& rule, unwind::Registers registers) const {
  const auto read = [this](std::uint64_t address, std::uint64_t& word) { return word = stack.at(address), true; };
  return step(rule, registers, read) == unwind::Step::kStepped ? registers.pc : 0;
}

/// Native code calls Java through a stub, so only stubs have callers outside the code cache.
bool HotSpotFrames::leads_on(const unwind::Rule& rule, const unwind::Registers& registers) const {
  return is_generated(return_address(rule, registers));
}

bool HotSpotFrames::is_interpreted_frame(std::uint64_t sp, std::uint64_t fp) const {
  // A method handle drops an argument on the way, so the caller's frame may end at the return address.
  return fp >= sp + kCallersStackPointer && fp % 8 == 0 &&
         stack.at(fp - kCallersStackPointer) - (fp + 8) < 8 * kLargestMethod && is_generated(stack.at(fp + 8));
}

std::uint64_t HotSpotFrames::bytecode_of(const unwind::Registers& registers) const {
  const std::uint64_t slot = registers.fp - (cache.is_of_java_8() ? kBytecodeSlotInJava8 : kBytecodeSlot);
  if (slot < registers.sp) return 0;
  const std::uint64_t saved = stack.at(slot);
  if (saved == 0) return stack.at(registers.fp - kMethodSlot);
  // The slot is brought up to date only at calls, and around those the register holds other things.
  const std::uint64_t current =
      registers.all == nullptr ? saved : registers.all[unwind::processor::context_index(kBytecodeRegister)];
  return current - saved + kLargestMethod < 2 * kLargestMethod ? current : saved;
}

unwind::JitFrame HotSpotFrames::interpreted(unwind::Registers& registers) const {
  // Native code that a blocked thread is in may have left the pointer in its register, which /proc does not show.
  constexpr std::uint64_t kLongestSearch = 4096;
  for (std::uint64_t fp = registers.sp; !registers.fp_known && fp < registers.sp + kLongestSearch; fp += 8) {
    registers.fp = fp;
    registers.fp_known = is_interpreted_frame(registers.sp, fp);
  }
  if (!registers.fp_known || !is_interpreted_frame(registers.sp, registers.fp)) return {.is_known = true};
  const std::uint64_t bytecode = bytecode_of(registers);
  return {true, kInterpretedRule, bytecode == 0, bytecode == 0 ? 0 : code_address(unwind::kBytecodeModule, bytecode)};
}

unwind::Rule HotSpotFrames::rule_when_calling(const CodeBlob& blob, const unwind::Registers& registers) const {
  if (blob.frame_size > 0) {
    const unwind::Rule rule = unwind::sized_frame_rule(blob.frame_size);
    if (leads_on(rule, registers)) return rule;
    if (blob.prologue_size >= 0) return {};
  }
  // A virtual thread returns to a stub that made no call, which fetches its outer frames from the heap.
  return call_before(code, registers.pc).is_call ? unwind::frame_pointer_rule() : unwind::Rule{};
}

unwind::Rule HotSpotFrames::rule_when_interrupted(const CodeBlob& blob, const unwind::Registers& registers) const {
  constexpr int kLongestEpilogue = 8;
  constexpr int kLongestStub = 64;
  const bool has_known_frame = blob.frame_size > 0 && blob.prologue_size >= 0;
  if (const std::uint64_t body = blob.code.begin + blob.prologue_size; has_known_frame && registers.pc < body) {
    const std::int32_t size = blob.frame_size - unwind::pushed_between(code, registers.pc, body);
    const unwind::Rule rule = size > 8 ? unwind::sized_frame_rule(size) : unwind::frameless_rule(0);
    if (leads_on(rule, registers)) return rule;
  }
  const unwind::Rule likeliest_first[] = {
      unwind::rule_at_edge(code, registers.pc, has_known_frame ? kLongestEpilogue : kLongestStub),
      has_known_frame ? unwind::sized_frame_rule(blob.frame_size) : unwind::frame_pointer_rule(),
      unwind::frameless_rule(0)};
  for (const unwind::Rule& rule : likeliest_first) {
    if (leads_on(rule, registers)) return rule;
  }
  for (const unwind::Rule& rule : likeliest_first) {
    if (!has_known_frame && call_before(code, return_address(rule, registers)).is_call) return rule;
  }
  return {};
}

}  // namespace causal::languages
