#include "wallclock/stacks/remote_unwinder.h"

#include "libcausal/protocol/records.h"
#include "wallclock/stacks/processor.h"

namespace causal::wallclock {
namespace {

using unwind::Registers;
using unwind::Rule;
using unwind::Step;

/// One walk up one stack.
class StackWalk {
 public:
  StackWalk(AddressSpace& space, int tid, process::StackMemory& memory) : space_(space), tid_(tid), memory_(memory) {}

  /// Adds the frames from `registers` outwards, and says whether it reached the outermost.
  bool walk(Registers registers, std::vector<CodeAddress>& frames) {
    for (std::uint32_t depth = 0; depth < protocol::kMaxFrames; ++depth) {
      const std::uint64_t pc = registers.lookup_pc();
      const std::optional<AddressSpace::Code> code = space_.code_at(tid_, pc);
      met_unknown_code_ = met_unknown_code_ || !code;
      if (!code) return false;
      if (code->module == nullptr || !code->module->is_runtime) {
        frames.push_back(code_address(code->module == nullptr ? kNoModule : code->module->id, pc - code->bias));
      }
      const Rule rule = rule_at(*code, pc);
      if (needs_fp(rule) && registers.fp_known && registers.fp == 0) return code->module != nullptr;
      if (needs_fp(rule) && !registers.fp_known && !recover_fp(rule, *code, registers)) return false;
      if (const Step result = step(rule, registers, memory_); result != Step::kStepped) return result == Step::kEnd;
    }
    return false;
  }

  [[nodiscard]] bool met_unknown_code() const { return met_unknown_code_; }

 private:
  static bool needs_fp(const Rule& rule) {
    return rule.kind == Rule::Kind::kFound && rule.cfa_register == unwind::processor::kFp;
  }

  static Rule rule_at(const AddressSpace::Code& code, std::uint64_t pc) {
    const Rule rule = code.module == nullptr ? Rule{} : code.module->image.rule_at(pc - code.bias);
    return rule.kind == Rule::Kind::kNone ? unwind::frame_pointer_rule() : rule;
  }

  /// How well the call before a return address fits the function that is supposed to return there.
  enum class Fit { kNone, kOtherFunction, kUnknownTarget, kThisFunction };

  /// /proc does not show a blocked thread's frame pointer, and the C library seldom saves it. It points at the saved
  /// one and a return address: at a known distance in a frame of fixed size, and further up after an `alloca`. Unused
  /// space holds return addresses of calls long over, so the call must fit, and the rest of the stack make sense.
  bool recover_fp(const Rule& rule, const AddressSpace::Code& code, Registers& registers) {
    constexpr std::uint64_t kLongestSearch = 64 << 10;
    const auto start =
        code.module == nullptr ? std::nullopt : code.module->image.function_start(registers.lookup_pc() - code.bias);
    const std::uint64_t function = start ? *start + code.bias : 0;
    const std::uint64_t expected = registers.sp + fixed_frame_size(rule, function);
    registers.fp_known = true;
    const auto search = [&](std::uint64_t length, Fit least) {
      for (std::uint64_t offset = 0, word = 0; offset < length && memory_(expected + offset, word);
           offset += sizeof word) {
        registers.fp = expected + offset;
        if (leads_to_caller(rule, registers, function, least)) return true;
      }
      return false;
    };
    // The third is a function that was reached by a tail call.
    return search(1, Fit::kUnknownTarget) || (function != 0 && search(kLongestSearch, Fit::kThisFunction)) ||
           search(1, Fit::kOtherFunction) || search(kLongestSearch, Fit::kUnknownTarget);
  }

  /// From the stack pointer to the frame pointer. Compilers push the base register last.
  std::uint64_t fixed_frame_size(const Rule& rule, std::uint64_t function) const {
    std::uint8_t prologue[96]{};
    const std::uint64_t locals =
        function != 0 && process::read_object(tid_, function, prologue) ? outside::reserved_by_prologue(prologue) : 0;
    const bool pushes =
        rule.saved[Rule::kBase] == unwind::Saved::kAtCfa && rule.saved[Rule::kFp] == unwind::Saved::kAtCfa;
    return locals +
           (pushes ? std::max<std::int64_t>(std::int64_t{rule.operand[Rule::kFp]} - rule.operand[Rule::kBase], 0) : 0);
  }

  bool leads_to_caller(const Rule& rule, Registers registers, std::uint64_t function, Fit least) {
    if (step(rule, registers, memory_) != Step::kStepped || fit_of(registers.pc, function) < least) return false;
    std::vector<CodeAddress> rest;
    return StackWalk(space_, tid_, memory_).walk(registers, rest) || rest.size() >= protocol::kMaxFrames / 2;
  }

  Fit fit_of(std::uint64_t return_address, std::uint64_t function) {
    const std::optional<AddressSpace::Code> caller = space_.code_at(tid_, return_address);
    std::array<std::uint8_t, outside::kCallSiteBytes> before{};
    if (!caller || !process::read_object(tid_, return_address - before.size(), before)) return Fit::kNone;
    const outside::CallSite site = outside::decode_call_site(before, return_address);
    if (!site.is_call) return Fit::kNone;
    if (site.target == function) return Fit::kThisFunction;
    // A call into another module goes through a stub.
    const std::optional<AddressSpace::Code> callee = space_.code_at(tid_, function);
    return site.target && callee && callee->module == caller->module ? Fit::kOtherFunction : Fit::kUnknownTarget;
  }

  AddressSpace& space_;
  int tid_;
  process::StackMemory& memory_;
  bool met_unknown_code_ = false;
};

}  // namespace

StackId RemoteUnwinder::unwind(int pid, int tid, const Registers& registers, process::StackMemory& memory) {
  constexpr std::chrono::seconds kRoutineRefresh(5);
  constexpr std::chrono::milliseconds kRefreshOnMiss(100);
  AddressSpace& space = spaces_.try_emplace(pid, modules_).first->second;
  space.refresh(tid, kRoutineRefresh);

  std::vector<CodeAddress> frames;
  StackWalk walk(space, tid, memory);
  bool is_whole = walk.walk(registers, frames);
  if (walk.met_unknown_code() && space.refresh(tid, kRefreshOnMiss)) {
    frames.clear();
    is_whole = walk.walk(registers, frames);
  }
  return namer_.intern(frames, pid, !is_whole);
}

void RemoteUnwinder::code_changed(int pid) {
  if (const auto found = spaces_.find(pid); found != spaces_.end()) found->second.invalidate();
}

}  // namespace causal::wallclock
