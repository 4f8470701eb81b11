// /proc shows only the stack pointer and the pc of a blocked thread. These find what else unwinding needs.
#include "wallclock/stacks/processor.h"
#include "wallclock/stacks/stack_walk.h"

namespace causal::wallclock {
namespace {

constexpr std::uint64_t kLongestSearch = 64 << 10;

}  // namespace

using unwind::Registers;
using unwind::Rule;

/// The C library seldom saves the frame pointer. It points at the saved one and a return address: at a known distance
/// in a frame of fixed size, and further up after an `alloca`. Unused space holds return addresses of calls long over,
/// so the call must fit, and the rest of the stack make sense.
bool StackWalk::recover_fp(const Rule& rule, Registers& registers) {
  const std::uint64_t function = function_around(registers.lookup_pc()).value_or(AddressRange{}).begin;
  const std::uint64_t expected = registers.sp + fixed_frame_size(rule, function);
  registers.fp_known = true;
  const auto search = [&](std::uint64_t length, Fit least) {
    for (std::uint64_t offset = 0, word = 0; offset < length && memory_(expected + offset, word);
         offset += sizeof word) {
      registers.fp = expected + offset;
      Registers caller = registers;
      if (step(rule, caller, memory_) == unwind::Step::kStepped && fit_of(caller.pc, function) >= least &&
          makes_sense(caller)) {
        return true;
      }
    }
    return false;
  };
  // The third is a function that was reached by a tail call.
  return search(1, Fit::kUnknownTarget) || (function != 0 && search(kLongestSearch, Fit::kThisFunction)) ||
         search(1, Fit::kOtherFunction) || search(kLongestSearch, Fit::kUnknownTarget);
}

/// From the stack pointer to the frame pointer. Compilers push the base register last.
std::uint64_t StackWalk::fixed_frame_size(const Rule& rule, std::uint64_t function) const {
  std::uint8_t prologue[96]{};
  const std::uint64_t locals =
      function != 0 && process::read_object(tid_, function, prologue) ? outside::reserved_by_prologue(prologue) : 0;
  const bool pushes =
      rule.saved[Rule::kBase] == unwind::Saved::kAtCfa && rule.saved[Rule::kFp] == unwind::Saved::kAtCfa;
  return locals +
         (pushes ? std::max<std::int64_t>(std::int64_t{rule.operand[Rule::kFp]} - rule.operand[Rule::kBase], 0) : 0);
}

StackWalk::Fit StackWalk::fit_of(std::uint64_t return_address, std::uint64_t function) {
  const std::optional<Code> caller = space_.code_at(tid_, return_address);
  const unwind::CallSite site = caller ? call_before(return_address) : unwind::CallSite{};
  if (!site.is_call) return Fit::kNone;
  if (site.target == 0) return Fit::kUnknownTarget;
  if (site.target == function) return Fit::kThisFunction;
  // A call into another module goes through a stub.
  const std::optional<Code> callee = space_.code_at(tid_, function);
  return callee && callee->module == caller->module ? Fit::kOtherFunction : Fit::kUnknownTarget;
}

/// On AArch64 a function that calls no other leaves its return address in x30. Its caller has saved a frame record,
/// which leads to the frame beyond, and the call there names the caller. Moves `registers` to that frame.
bool StackWalk::pass_lost_link(const Rule& rule, Registers& registers, std::vector<CodeAddress>& frames) {
  if (rule.cfa_register != unwind::processor::kSp) return false;
  const std::uint64_t function = function_around(registers.pc).value_or(AddressRange{}).begin;
  const auto search = [&](std::uint64_t length, bool needs_caller) {
    const std::uint64_t start = registers.sp + rule.cfa_offset;
    for (std::uint64_t record = start, word = 0; record - start < length && memory_(record, word); record += 8) {
      Registers beyond{.sp = record, .fp = record, .fp_known = true};
      if (step(unwind::frame_pointer_rule(), beyond, memory_) != unwind::Step::kStepped) continue;
      const std::optional<Code> code = space_.code_at(tid_, beyond.pc);
      const unwind::CallSite site = code ? call_before(beyond.pc) : unwind::CallSite{};
      if (!site.is_call) continue;
      // A frame pointer is the address of the saved one, which tells where the frame is.
      if (const Rule outer = rule_at(*code, beyond).first;
          outer.kind == Rule::Kind::kFound && outer.cfa_register == unwind::processor::kSp) {
        beyond.sp = beyond.fp - outer.operand[Rule::kFp] - outer.cfa_offset;
      }
      const CodeAddress caller = call_within(site.target, function);
      if (beyond.sp <= record || (needs_caller && caller == 0) || !makes_sense(beyond)) continue;
      frames.push_back(caller);
      registers = beyond;
      return true;
    }
    return false;
  };
  // The record is usually first in its frame. Further up, there may be stale ones, or those of outer frames.
  return search(1, false) || search(kLongestSearch, true) || search(kLongestSearch, false);
}

/// Where the function `caller` calls `callee`, or 0, which has no name. Both may be reached through stubs.
CodeAddress StackWalk::call_within(std::uint64_t caller, std::uint64_t callee) {
  constexpr std::uint64_t kInstructionSize = 4;
  caller = outside::behind_stub(tid_, caller);
  const std::optional<AddressRange> range = function_around(caller);
  const std::optional<Code> code = space_.code_at(tid_, caller);
  if (!range || !code) return 0;
  const std::uint64_t start = range->begin / 8 * 8;
  process::StackMemory instructions(tid_, start, std::min(range->end - start, kLongestSearch));
  for (std::uint64_t end = range->begin + kInstructionSize; end <= range->end; end += kInstructionSize) {
    const std::uint64_t target = unwind::call_before(unwind::CodeReader::through(instructions), end).target;
    if (target != 0 && outside::behind_stub(tid_, target) == callee) return code->address_of(end - 1);
  }
  return 0;
}

}  // namespace causal::wallclock
