#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/records.h"
#include "libcausal/protocol/thread_totals.h"

namespace causal::protocol {

/// What one thread and the profiler show each other. The thread claims it, and the profiler frees it.
struct alignas(128) ThreadSlot {
  std::atomic<std::int32_t> tid;  ///< 0 when free.
  std::atomic<std::int32_t> pid;

  // Written by the profiler.
  std::atomic<bool> has_perf_ticks;  ///< The thread clears it at the last of them.
  std::atomic<bool> selected;        ///< The thread is a target.
  std::atomic<bool> report_waker;    ///< Asks for a `kWaitEnd` record when the wait in progress ends.

  // Written by the thread.
  std::atomic<std::uint32_t> perf_ticks_taken;
  std::atomic<WaitKind> wait_kind;         ///< Of the wrapped call in progress; `kOther` for one on a descriptor.
  std::atomic<std::uint64_t> wait_object;  ///< The address of its lock, condition or futex.
  /// Its CPU time as the scheduler's ticks have counted it, up to its last timer tick. `kNever` once it calls `exec`.
  std::atomic<Nanos> ticked;

  ThreadTotals totals;

  void free() {
    // The first field, which says that the slot is free, comes last.
    __builtin_memset(reinterpret_cast<char*>(this) + sizeof tid, 0, sizeof *this - sizeof tid);
    tid.store(0, std::memory_order_release);
  }
};

}  // namespace causal::protocol
