// What the runtime tells the profiler. Times are nanoseconds of the real monotonic clock.
#pragma once

#include <cstdint>

#include "libcausal/base/code_address.h"

namespace causal::protocol {

/// Deeper stacks keep their innermost frames and are marked as truncated.
constexpr std::uint32_t kMaxFrames = 512;

enum class RecordKind : std::uint8_t {
  kUserSample,    ///< `value` is the CPU time that it stands for.
  kKernelSample,  ///< The same, for time in the kernel below the stack.
  kWaitSample,    ///< Experiments only. `value` is the time waited, `detail` a `WaitKind`.
  kAllocation,    ///< `value` is the bytes that it stands for.
  kThreadStart,   ///< `value` is the thread's slot. Also sent by the thread that survives `fork` or `exec`.
  kThreadEnd,     ///< The payload is a `ThreadEnd`.
  kWaitEnd,       ///< Answers `ThreadSlot::report_waker`. `value` is the waker's tid or 0, `detail` a `WaitKind`.
  kWake,          ///< The end of a wait. The payload is its stack and a `WakeNews`, `detail` a `WaitKind`.
  kRequest,       ///< The payload is a `RequestSpan`.
  kMapping,       ///< The process loaded the module whose id is `value`. The payload is its load bias.
  kRefusedPatch,  ///< The process could not apply the patch whose index is `value`. The payload is its address there.
  kFamily,        ///< The payload is a `FamilyNews`.
  kCommandLine,   ///< `value` bytes, which begin `detail` bytes into the payload. `tid` is the parent process.
};

/// The `flags` of a `kCommandLine`: how the process came by it.
enum class LineSource : std::uint8_t { kExec, kFork, kTitle };
constexpr std::uint32_t kMaxCommandBytes = 1 << 16;

enum class WaitKind : std::uint8_t {
  kNone,
  kLock,
  kCondition,
  kDisk,
  kNetwork,
  kPipe,
  kSleep,
  kChild,
  kInterpreterLock,
  kOther
};

constexpr std::uint8_t kTruncatedStack = 1;
constexpr std::uint8_t kOutsideWait = 2;  ///< No profiled thread ended the wait, so it can be a target.
/// On a wait: two more words end the record, the lock's mark and its `CodeAddress` if it is a variable of a module.
constexpr std::uint8_t kAwaitsLock = 16;
/// On a wait: a task of an event loop makes it, while its thread goes on with others.
constexpr std::uint8_t kTaskWait = 128;
constexpr std::uint8_t kThreadIsOlder = 8;  ///< On a thread's start: it ran before a profiler came.
constexpr std::uint8_t kProcessExits = 4;   ///< On a thread's end: it has called `exit`, and may still send samples.

/// Followed by `words` 64-bit words. For samples and allocations those are `CodeAddress`es, innermost first, each
/// inside its instruction: return addresses are already moved back by one. The runtime's own frames are left out.
struct RecordHeader {
  RecordKind kind;
  std::uint8_t flags;
  std::uint8_t detail;
  std::uint8_t locks;  ///< How many of a sample's words, at their end, are the `lock_mark`s of locks that it holds.
  std::uint32_t words;
  std::int32_t pid;
  std::int32_t tid;
  std::int64_t time;
  std::int64_t value;
};

/// Stands in a stack, beyond its outermost frame, for a lock that the thread holds. So a lock is a target as code is.
constexpr CodeAddress lock_mark(std::uint64_t address) {
  constexpr ModuleId kOfNoModule = 0xffff;
  return code_address(kOfNoModule, address);
}

/// A thread's totals, sent as it ends because /proc forgets them.
struct ThreadEnd {
  char name[16];
  std::int64_t cpu;
  std::int64_t kernel;  ///< The part of `cpu`.
  std::int64_t paused;  ///< Pauses on the CPU, a part of `cpu`.
  std::int64_t slept;   ///< Pauses off the CPU.
  std::uint64_t minor_faults;
  std::uint64_t major_faults;
  std::uint64_t voluntary_switches;
  std::uint64_t involuntary_switches;
  std::int64_t process_cpu;  ///< With `kProcessExits`: of all threads, and of what ended ones used on their way out.
};

/// A request that ended at the record's time, on the record's thread.
struct RequestSpan {
  std::int64_t began;
  std::int64_t virtual_latency;
  std::uint32_t point;
  std::int32_t begin_tid;
};

}  // namespace causal::protocol
