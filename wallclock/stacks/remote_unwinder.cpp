#include "wallclock/stacks/remote_unwinder.h"

#include <utility>

#include "libcausal/protocol/records.h"
#include "wallclock/stacks/stack_walk.h"

namespace causal::wallclock {

struct WalkedStack {
  std::vector<CodeAddress> frames;
  bool is_whole = false;
  bool met_unknown_code = false;
  std::vector<std::uint64_t> stack_pointers;  ///< Of the first of `frames`.
};

namespace {

WalkedStack walk_stack(AddressSpace& space, int tid, const unwind::Registers& registers, process::StackMemory& memory) {
  WalkedStack best;
  StackWalk walk(space, tid, memory, StackWalk::Guide::kDebugFramesAndCode);
  best.is_whole = walk.walk(registers, best.frames);
  best.stack_pointers = walk.stack_pointers();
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

void add_script_frames(WalkedStack& stack, std::span<const protocol::ScriptFrame> script) {
  stack.stack_pointers.resize(stack.frames.size());
  const std::vector<CodeAddress> native = std::exchange(stack.frames, {});
  protocol::weave(native, stack.stack_pointers, script, [&](CodeAddress frame) { stack.frames.push_back(frame); });
  if (stack.frames.size() <= protocol::kMaxFrames) return;
  stack.frames.resize(protocol::kMaxFrames);
  stack.is_whole = false;
}

}  // namespace

process::ScriptReader RemoteUnwinder::script_reader(int pid, int tid) {
  process::Interpreter* const interpreter = interpreter_in(pid, tid);
  return interpreter == nullptr ? process::ScriptReader{} : interpreter->reader_of(pid, tid);
}

WalkedStack RemoteUnwinder::walk(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory) {
  constexpr std::chrono::seconds kRoutineRefresh(5);
  constexpr std::chrono::milliseconds kRefreshOnMiss(100);
  AddressSpace& space = spaces_.try_emplace(pid, modules_, pid).first->second;
  space.refresh(tid, kRoutineRefresh);

  WalkedStack stack = walk_stack(space, tid, registers, memory);
  if (stack.met_unknown_code && space.refresh(tid, kRefreshOnMiss)) stack = walk_stack(space, tid, registers, memory);
  return stack;
}

std::vector<CodeAddress> RemoteUnwinder::native_frames(int pid, int tid, const unwind::Registers& registers,
                                                       process::StackMemory& memory) {
  return walk(pid, tid, registers, memory).frames;
}

StackId RemoteUnwinder::unwind(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory,
                               std::span<const protocol::ScriptFrame> script) {
  WalkedStack stack = walk(pid, tid, registers, memory);
  if (process::Interpreter* const interpreter = script.empty() ? nullptr : interpreter_in(pid, tid))
    add_script_frames(stack, interpreter->name_frames(pid, tid, script));
  return namer_.intern(stack.frames, pid, !stack.is_whole);
}

void RemoteUnwinder::code_changed(int pid) {
  if (const auto found = spaces_.find(pid); found != spaces_.end()) found->second.invalidate();
}

}  // namespace causal::wallclock
