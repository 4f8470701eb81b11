#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/ledger.h"
#include "libcausal/protocol/records.h"

namespace causal::protocol {

/// What one thread and the profiler show each other. The thread claims it, and the profiler frees it.
struct alignas(128) ThreadSlot {
  std::atomic<std::int32_t> tid;  ///< 0 when free.
  std::atomic<std::int32_t> pid;

  // Written by the profiler.
  std::atomic<bool> has_perf_ticks;
  std::atomic<bool> selected;      ///< The thread is a target.
  std::atomic<bool> report_waker;  ///< Asks for a `kWaitEnd` record when the wait in progress ends.

  // Written by the thread.
  std::atomic<WaitKind> wait_kind;         ///< Of the wrapped call in progress; `kOther` for one on a descriptor.
  std::atomic<std::uint64_t> wait_object;  ///< The address of its lock, condition or futex.
  /// Its CPU time as the scheduler's ticks have counted it, up to its last timer tick. `kNever` once it calls `exec`.
  std::atomic<Nanos> ticked;

  // Totals, written by the thread during experiments.
  std::atomic<Nanos> work;       ///< CPU time less pauses and synchronisation.
  std::atomic<Nanos> paused;     ///< Delay paid on the CPU.
  std::atomic<Nanos> slept;      ///< Delay paid off the CPU.
  std::atomic<Nanos> held;       ///< Delay paid with a lock that the thread had just waited for.
  std::atomic<Nanos> in_target;  ///< Time that earned credit, or would have in a baseline.
  std::atomic<Nanos> unseen;     ///< Time off the CPU outside every wrapper.
  std::atomic<Nanos> asked_sleep;
  std::atomic<std::uint64_t> calls;        ///< Wrapped calls that may wake or block, but for polls and contended locks.
  std::atomic<std::uint64_t> lock_waits;   ///< Times that it came to sleep on a lock.
  std::atomic<std::uint64_t> paced_waits;  ///< Timed waits whose deadlines keep to a schedule.
};

/// For a total that only one thread writes.
template <class Number>
void add(std::atomic<Number>& total, Number amount) {
  total.store(total.load(kRelaxed) + amount, kRelaxed);
}

}  // namespace causal::protocol
