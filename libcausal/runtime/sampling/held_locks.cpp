#include "libcausal/runtime/sampling/held_locks.h"

#include "libcausal/runtime/loading/modules.h"
#include "libcausal/runtime/sampling/ticks.h"

namespace causal::runtime {

void append_held_locks(Thread& thread, const void* released) {
  CapturedStack& stack = thread.captured;
  thread.captured_locks = 0;
  for (const volatile void* const lock : locals.held_locks) {
    if (lock == nullptr || lock == released || stack.depth == protocol::kMaxFrames) continue;
    stack.frames[stack.depth++] = protocol::lock_mark(reinterpret_cast<std::uintptr_t>(lock));
    ++thread.captured_locks;
  }
}

void send_lock_wait(Thread& thread, protocol::RecordHeader header, const void* lock) {
  CapturedStack& stack = thread.captured;
  const std::uint32_t depth = stack.depth;
  if (depth + 2 <= protocol::kMaxFrames) {
    stack.frames[stack.depth++] = protocol::lock_mark(reinterpret_cast<std::uintptr_t>(lock));
    stack.frames[stack.depth++] = facts_at(reinterpret_cast<std::uintptr_t>(lock)).address;
    header.flags |= protocol::kAwaitsLock;
  }
  send_sample(thread, header);
  stack.depth = depth;
}

}  // namespace causal::runtime
