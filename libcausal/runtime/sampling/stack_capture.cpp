#include "libcausal/runtime/sampling/stack_capture.h"

#include <cerrno>

#include "libcausal/runtime/loading/entry_patches.h"
#include "libcausal/runtime/loading/modules.h"
#include "libcausal/runtime/runtime.h"
#include "libcausal/unwind/unwind.h"

namespace causal::runtime {
namespace {

/// Reads a stack without faulting. Fibers and signal handlers run on stacks of unknown bounds, so each page of those
/// is tried through the kernel first.
class StackReader {
 public:
  StackReader(std::uint64_t sp, AddressRange own_stack) {
    if (sp >= own_stack.begin && sp < own_stack.end) known_ = {sp, own_stack.end};
  }

  bool operator()(std::uint64_t address, std::uint64_t& word) {
    if (address % sizeof word != 0) return false;
    if (address < known_.begin || address >= known_.end) {
      const std::uint64_t page = address & ~(process.page_size - 1);
      if (page == 0 || (page != tried_page_ && !is_readable(page))) return false;
      tried_page_ = page;
    }
    word = *reinterpret_cast<const volatile std::uint64_t*>(address);
    return true;
  }

 private:
  /// The kernel copies the new mask in before it looks at `how`, and does nothing when that is invalid.
  static bool is_readable(std::uint64_t address) {
    constexpr int kInvalidHow = -1;
    return kernel(SYS_rt_sigprocmask, kInvalidHow, address, nullptr, sizeof(std::uint64_t)) == -EINVAL;
  }

  AddressRange known_{};
  std::uint64_t tried_page_ = 0;
};

bool is_our_code(std::uint64_t pc) {
  const auto holds = [=](AddressRange range) { return pc >= range.begin && pc < range.end; };
  return holds(process.own_code) || holds(process.allocation_code);
}

void append_frames(unwind::Registers& registers, AddressRange own_stack, CapturedStack& stack) {
  StackReader read(registers.sp, own_stack);
  unwind::Step step = unwind::Step::kStepped;
  for (auto left = 2 * protocol::kMaxFrames;
       left > 0 && step == unwind::Step::kStepped && stack.depth < protocol::kMaxFrames; --left) {
    const std::uint64_t pc = registers.lookup_pc();
    const CodeFacts facts = facts_at(pc);
    if (!is_our_code(pc)) stack.frames[stack.depth++] = facts.address;
    step = unwind::step(facts.rule, registers, read);
  }
  stack.truncated = step != unwind::Step::kEnd;
}

}  // namespace

void capture_stack(unwind::Registers registers, AddressRange own_stack, CapturedStack& stack) {
  leave_stub(registers.pc, registers.sp);
  stack.depth = 0;
  append_frames(registers, own_stack, stack);
}

void capture_wrapper_stack(const void* callee, AddressRange own_stack, CapturedStack& stack) {
  stack.depth = 0;
  if (callee != nullptr) stack.frames[stack.depth++] = facts_at(reinterpret_cast<std::uint64_t>(callee)).address;
  unwind::Registers registers = unwind::current_registers();
  append_frames(registers, own_stack, stack);
  asm volatile("" ::: "memory");  // This frame is being unwound, so the call above must not replace it.
}

}  // namespace causal::runtime
