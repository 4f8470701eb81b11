#include "libcausal/languages/go/goroutine_walk.h"

#include "libcausal/protocol/records.h"

namespace causal::languages::go {
namespace {

constexpr std::size_t kFrameRecordSize = 2 * sizeof(std::uint64_t);

}  // namespace

using unwind::Step;

Step GoroutineWalk::run() {
  while (walk_.addresses.size() < protocol::kMaxFrames) {
    const std::uint64_t address = registers_.lookup_pc() - walk_.bias;
    const FrameShape* shape = shapes_.at(address);
    if (shape == nullptr) return Step::kStepped;
    walk_.addresses.push_back(address);
    if (const Step step = leave(*shape); step != Step::kStepped) return step;
  }
  return Step::kFailed;
}

Step GoroutineWalk::leave(const FrameShape& shape) {
  switch (shape.link) {
    case Link::kNone:
      return Step::kEnd;
    case Link::kSignalHandler:
      return leave_call(shape) == Step::kStepped ? leave_signal() : Step::kFailed;
    case Link::kSignalReturn:
      return leave_signal();
    case Link::kSwitch:
      return is_on_callers_stack(shape) ? leave_call(shape) : leave_by_frame_pointer(shape);
    case Link::kCallOfC:
      return is_on_callers_stack(shape) ? leave_call(shape) : leave_call_of_c(shape);
    case Link::kDeparture:
      return is_on_callers_stack(shape) ? leave_call(shape) : Step::kEnd;
    default:
      return leave_call(shape);
  }
}

Step GoroutineWalk::leave_call(const FrameShape& shape) {
  // A stack that a thread has switched from can begin in the copy of its present one, and end outside.
  const std::uint64_t record = registers_.sp + shape.rule.cfa_offset + shape.rule.operand[unwind::Rule::kFp];
  const bool is_beyond_copy = !memory_->is_live() && (has_switched_ ? !memory_->holds(record, kFrameRecordSize)
                                                                    : !memory_->holds(registers_.sp, 1));
  if (is_beyond_copy) return follow_chain(shape, registers_.fp == record);
  if (step(shape.rule, registers_, *memory_) != Step::kStepped) return Step::kFailed;
  registers_.pc_is_exact = shape.link == Link::kInjected;
  return Step::kStepped;
}

Step GoroutineWalk::leave_signal() {
  if (step({.kind = unwind::Rule::Kind::kSignalFrame}, registers_, *memory_) != Step::kStepped) return Step::kFailed;
  has_switched_ = true;
  if (memory_->is_live()) read_live_from(registers_.sp);
  return Step::kStepped;
}

/// Before and after its switch, a function has the return address of a call of itself where the table says.
bool GoroutineWalk::has_return_address(const FrameShape& shape, unwind::Registers registers,
                                       process::StackMemory& memory) {
  const auto read_nearby = [&](std::uint64_t address, std::uint64_t& word) {
    return (memory.is_live() || memory.holds(address, sizeof word)) && memory(address, word);
  };
  return step(shape.rule, registers, read_nearby) == Step::kStepped &&
         shapes_.called_before(registers.pc - walk_.bias) == shape.function.range.begin;
}

Step GoroutineWalk::leave_by_frame_pointer(const FrameShape& shape) {
  if (!registers_.fp_known) return Step::kFailed;
  has_switched_ = true;
  if (!memory_->holds(registers_.fp, kFrameRecordSize)) {
    if (!memory_->is_live()) return follow_chain(shape, shape.size > 0);
    read_live_from(registers_.fp);
  }
  registers_.sp = registers_.fp;
  if (step(unwind::frame_pointer_rule(), registers_, *memory_) != Step::kStepped) return Step::kFailed;
  if (shape.size == 0) add_skipped_caller(shape, registers_.pc - walk_.bias);
  return Step::kStepped;
}

Step GoroutineWalk::follow_chain(const FrameShape& first, bool owns_frame_pointer) {
  const FrameShape* callee = &first;
  for (const std::uint64_t return_address : memory_->returns_from(registers_.fp)) {
    const std::uint64_t address = return_address - walk_.bias - (callee->link == Link::kInjected ? 0 : 1);
    const FrameShape* caller = shapes_.at(address);
    if (caller == nullptr) break;
    if (!owns_frame_pointer) add_skipped_caller(*callee, return_address - walk_.bias);
    walk_.addresses.push_back(address);
    if (caller->link == Link::kNone || caller->link == Link::kDeparture) return Step::kEnd;
    callee = caller;
    owns_frame_pointer = caller->size > 0;
  }
  return Step::kFailed;
}

/// In a function with no frame, as those that switch stacks are up to Go 1.20, the frame pointer is its caller's. So
/// it leads past that caller, which the call before `return_address` names, or else the closure that it passed.
void GoroutineWalk::add_skipped_caller(const FrameShape& callee, std::uint64_t return_address) {
  std::uint64_t skipped = shapes_.called_before(return_address);
  if (const std::size_t depth = walk_.addresses.size(); skipped == 0 && callee.link == Link::kSwitch && depth > 1)
    skipped = shapes_.around_closure(shapes_.at(walk_.addresses[depth - 2])->function);
  if (skipped != callee.function.range.begin && shapes_.at(skipped) != nullptr) walk_.addresses.push_back(skipped);
}

/// C code may use the frame pointer for something else, and then the goroutine's stack has to be read as it is now.
Step GoroutineWalk::leave_call_of_c(const FrameShape& shape) {
  const bool has_chain =
      registers_.fp_known && !memory_->is_live() &&
      (memory_->holds(registers_.fp, kFrameRecordSize) || !memory_->returns_from(registers_.fp).empty());
  if (has_chain) return leave_by_frame_pointer(shape);
  const std::optional<CallsOfC::Origin> origin =
      calls_of_c_.origin_of(walk_.tid, registers_.sp, *memory_, [&](const CallsOfC::Origin& candidate) {
        process::StackMemory goroutine(walk_.tid, candidate.sp, kFrameRecordSize);
        return has_return_address(shape, {.pc = registers_.pc, .sp = candidate.sp}, goroutine);
      });
  if (!origin) return leave_by_frame_pointer(shape);

  const bool stands_still = memory_->is_live();
  const std::size_t first = walk_.addresses.size();
  registers_ = {.pc = registers_.pc, .sp = origin->sp, .pc_is_exact = registers_.pc_is_exact};
  read_live_from(origin->sp);
  const bool is_in_call = is_on_callers_stack(shape) && leave_call(shape) == Step::kStepped;
  if (stands_still) return is_in_call ? Step::kStepped : Step::kFailed;

  // The C function is the first argument, which is passed on the stack.
  std::uint64_t function = 0;
  const bool is_same_call = is_in_call && (*memory_)(registers_.sp, function) &&
                            calls_of_c_.may_lead_to(walk_.tid, function, walk_.callee) && run() == Step::kEnd;
  std::vector<std::uint64_t>& callers = calls_of_c_.last_callers(walk_.callee, origin->depth);
  if (is_same_call) callers.assign(walk_.addresses.begin() + static_cast<std::ptrdiff_t>(first), walk_.addresses.end());
  walk_.addresses.resize(first);
  walk_.addresses.insert(walk_.addresses.end(), callers.begin(), callers.end());
  return callers.empty() ? Step::kFailed : Step::kEnd;
}

void GoroutineWalk::read_live_from(std::uint64_t address) {
  constexpr std::size_t kSmallestStack = 2048;
  memory_ = &other_stack_.emplace(walk_.tid, address, kSmallestStack);
}

}  // namespace causal::languages::go
