#include "wallclock/stacks/remote_unwinder.h"

#include "wallclock/stacks/stack_walk.h"

namespace causal::wallclock {
namespace {

struct WalkedStack {
  std::vector<CodeAddress> frames;
  bool is_whole = false;
  bool met_unknown_code = false;
};

WalkedStack walk_stack(AddressSpace& space, int tid, const unwind::Registers& registers, process::StackMemory& memory) {
  WalkedStack best;
  StackWalk walk(space, tid, memory, StackWalk::Guide::kDebugFramesAndCode);
  best.is_whole = walk.walk(registers, best.frames);
  best.met_unknown_code = walk.met_unknown_code();
  if (best.is_whole || !walk.needed_guide()) return best;
  // Frame pointers may skip a caller, but they lead from one stack to another, as some runtimes need.
  std::vector<CodeAddress> frames;
  if (!StackWalk(space, tid, memory, StackWalk::Guide::kFramePointers).walk(registers, frames)) return best;
  // The first walk may have lacked only the routine that ends a fiber, which no call explains.
  best.is_whole = frames.size() > 1 && !best.frames.empty() && best.frames.back() == frames[frames.size() - 2];
  if (!best.is_whole && frames.size() >= best.frames.size()) return {std::move(frames), true};
  return best;
}

}  // namespace

StackId RemoteUnwinder::unwind(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory) {
  constexpr std::chrono::seconds kRoutineRefresh(5);
  constexpr std::chrono::milliseconds kRefreshOnMiss(100);
  AddressSpace& space = spaces_.try_emplace(pid, modules_, pid).first->second;
  space.refresh(tid, kRoutineRefresh);

  WalkedStack stack = walk_stack(space, tid, registers, memory);
  if (stack.met_unknown_code && space.refresh(tid, kRefreshOnMiss)) stack = walk_stack(space, tid, registers, memory);
  return namer_.intern(stack.frames, pid, !stack.is_whole);
}

void RemoteUnwinder::code_changed(int pid) {
  if (const auto found = spaces_.find(pid); found != spaces_.end()) found->second.invalidate();
}

}  // namespace causal::wallclock
