#include "offcpu/idleness.h"

#include <algorithm>

namespace causal::offcpu {

bool is_idle(const Block& block, const WaitCircumstances& circumstances) {
  const Wait& wait = block.wait;
  if (block.deadlocked || wait.in_request) return false;
  if (wait.listening || wait.kind == Activity::kChild || circumstances.is_parked) return true;
  if (!circumstances.has_company) return false;

  const bool lasts = block.last - block.first >= kLongWait;
  const bool is_long = lasts && block.waker == 0;
  switch (wait.kind) {
    case Activity::kCondition:
      if (wait.is_barrier) return is_long;
      // Only a launched program tells who ends a wait, so that alone must not change the verdict.
      if (block.shared) return !circumstances.waker_is_peer || is_long;
      return lasts || (block.waker == 0 && wait.has_deadline && circumstances.cpu_share < kHardlyRuns);
    case Activity::kSleep:
      return is_long || circumstances.cpu_share < kHardlyRuns;
    case Activity::kNetwork:
    case Activity::kPipe:
    case Activity::kOtherWait:
      // Whoever ends it at last, as a new client does for a listener, or the output for a script's `grep`.
      return lasts;
    default:
      return false;
  }
}

bool is_parked_by_scheduler(const StackTable& stacks, StackId stack) {
  for (const FrameId id : stacks.stack(stack)) {
    const std::string& function = stacks.frame(id).function;
    // Go parks its threads for a collection too, and that holds all work up.
    if (function == "runtime.gcstopm") return false;
    if (function == "runtime.stopm" || function == "runtime.sysmon" || function == "runtime.templateThread")
      return true;
  }
  return false;
}

bool run_same_code(const StackTable& stacks, StackId one, StackId other) {
  return std::ranges::any_of(stacks.stack(one), [&](FrameId id) {
    const Frame& frame = stacks.frame(id);
    return frame.in_scope && std::ranges::any_of(stacks.stack(other), [&](FrameId other_id) {
             return stacks.frame(other_id).function == frame.function;
           });
  });
}

}  // namespace causal::offcpu
