#include "wallclock/stacks/stack_walk.h"

#include "libcausal/protocol/records.h"
#include "libcausal/unwind/rule_from_code.h"

namespace causal::wallclock {

using unwind::Registers;
using unwind::Rule;
using unwind::Step;

bool StackWalk::walk(Registers registers, std::vector<CodeAddress>& frames) {
  Basis last_basis = Basis::kFramePointer;
  for (std::uint32_t depth = 0; depth < protocol::kMaxFrames; ++depth) {
    const std::uint64_t pc = registers.lookup_pc();
    const std::optional<Code> code = space_.code_at(tid_, pc);
    met_unknown_code_ = met_unknown_code_ || !code;
    if (!code) return false;
    if (code->module != nullptr && code->module->walker != nullptr && code->module->walker->covers(pc - code->bias)) {
      if (const Step result = walk_language(*code, registers, frames); result != Step::kStepped)
        return result == Step::kEnd;
      last_basis = Basis::kTables;
      continue;
    }
    callee_pc_ = pc;
    if (const std::optional<bool> has_stepped = pass_jit_frame(*code, registers, frames)) {
      if (!*has_stepped) return false;
      last_basis = Basis::kFramePointer;
      continue;
    }
    const auto [rule, basis] = rule_at(*code, registers);
    const bool needs_call = !registers.pc_is_exact && rule.kind != Rule::Kind::kSignalFrame;
    if (needs_call && last_basis != Basis::kFramePointer && !follows_call(*code, registers.pc)) {
      if (last_basis == Basis::kCode) return false;
      if (code->module != nullptr && is_fiber_exit(code->module->image.rule_at(registers.pc - code->bias))) return true;
    }
    last_basis = basis;
    if (code->module == nullptr || !code->module->is_runtime) frames.push_back(code->address_of(pc));
    stack_pointers_.resize(frames.size(), registers.sp);

    const bool is_found = rule.kind == Rule::Kind::kFound;
    if (is_found && rule.cfa_register == unwind::processor::kFp) {
      if (registers.fp_known && registers.fp == 0) return code->module != nullptr;
      if (!registers.fp_known && !recover_fp(rule, registers)) return false;
    }
    if (is_found && rule.saved[Rule::kReturnAddress] == unwind::Saved::kUnchanged && !registers.lr_known) {
      if (depth > 0 || !unwind::processor::kHasLinkRegister || !pass_lost_link(rule, registers, frames)) return false;
    } else if (const Step result = step(rule, registers, memory_); result != Step::kStepped) {
      return result == Step::kEnd && basis != Basis::kCode;
    }
  }
  return false;
}

/// Nothing unless a language's runtime has made the frame.
std::optional<bool> StackWalk::pass_jit_frame(const Code& code, Registers& registers,
                                              std::vector<CodeAddress>& frames) {
  const std::uint64_t pc = registers.lookup_pc();
  if (code.module != nullptr && code.module->image.rule_at(pc - code.bias).kind != Rule::Kind::kNone)
    return std::nullopt;
  const unwind::JitFrame frame = space_.jit_frame(registers, memory_);
  if (!frame.is_known) return std::nullopt;
  if (frame.shows_pc) frames.push_back(code.address_of(pc));
  if (frame.bytecode != 0) frames.push_back(frame.bytecode);
  return step(frame.rule, registers, memory_) == Step::kStepped;
}

std::pair<Rule, StackWalk::Basis> StackWalk::rule_at(const Code& code, const Registers& registers) {
  const std::pair by_frame_pointer(unwind::frame_pointer_rule(), Basis::kFramePointer);
  if (code.module == nullptr) return by_frame_pointer;
  ModuleImage& image = code.module->image;
  const std::uint64_t address = registers.lookup_pc() - code.bias;
  if (const Rule& rule = image.rule_at(address); rule.kind != Rule::Kind::kNone) return {rule, Basis::kTables};
  if (guide_ == Guide::kFramePointers) return by_frame_pointer;

  needed_guide_ = true;
  if (const Rule& rule = image.debug_rule_at(address); rule.kind != Rule::Kind::kNone) return {rule, Basis::kTables};
  const auto [known, is_new] = code.module->rules_from_code.try_emplace(registers.pc - code.bias);
  if (is_new) {
    constexpr std::uint64_t kUsualReach = 1024;
    process::StackMemory nearby(tid_, registers.pc / kUsualReach * kUsualReach, 2 * kUsualReach);
    known->second = rule_from_code(unwind::CodeReader::through(nearby), registers.pc);
  }
  return known->second.kind == Rule::Kind::kNone ? by_frame_pointer : std::pair(known->second, Basis::kCode);
}

Step StackWalk::walk_language(const Code& code, Registers& registers, std::vector<CodeAddress>& frames) {
  const std::uint64_t callee = function_around(callee_pc_).value_or(AddressRange{}).begin;
  symbols::StackWalker::Walk part{tid_, code.bias, callee, registers, memory_};
  const Step result = code.module->walker->walk(part);
  for (const std::uint64_t address : part.addresses) frames.push_back(code_address(code.module->id, address));
  if (frames.size() <= protocol::kMaxFrames) return result;
  frames.resize(protocol::kMaxFrames);
  return Step::kFailed;
}

bool StackWalk::follows_call(const Code& code, std::uint64_t return_address) {
  if (code.module == nullptr) return true;
  const auto [known, is_new] = code.module->follows_call.try_emplace(return_address - code.bias);
  if (is_new) known->second = call_before(return_address).is_call;
  return known->second;
}

unwind::CallSite StackWalk::call_before(std::uint64_t return_address) const {
  auto read = [this](std::uint64_t address, std::uint64_t& word) { return process::read_object(tid_, address, word); };
  return unwind::call_before(unwind::CodeReader::through(read), return_address);
}

std::optional<AddressRange> StackWalk::function_around(std::uint64_t address) {
  const std::optional<Code> code = space_.code_at(tid_, address);
  if (!code || code->module == nullptr) return std::nullopt;
  const std::optional<AddressRange> range = code->module->image.function_around(address - code->bias);
  return range ? std::optional(AddressRange{range->begin + code->bias, range->end + code->bias}) : std::nullopt;
}

/// Whether the stack from there on is whole, or too deep to be chance.
bool StackWalk::makes_sense(const Registers& registers) {
  std::vector<CodeAddress> rest;
  return StackWalk(space_, tid_, memory_, guide_).walk(registers, rest) || rest.size() >= protocol::kMaxFrames / 2;
}

}  // namespace causal::wallclock
