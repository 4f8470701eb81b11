#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/time.h"

namespace causal::protocol {

/// What one thread has done under experiments. Only that thread writes it.
struct ThreadTotals {
  std::atomic<Nanos> work;                ///< CPU time less pauses and synchronisation.
  std::atomic<Nanos> between_calls;       ///< CPU time less pauses, outside the calls that were timed,
  std::atomic<Nanos> in_calls;            ///< and in them.
  std::atomic<Nanos> paused;              ///< Added on the CPU.
  std::atomic<Nanos> slept;               ///< Added off the CPU.
  std::atomic<Nanos> in_target;           ///< Without what was added to it.
  std::atomic<Nanos> unseen;              ///< Off the CPU outside every wrapper.
  std::atomic<Nanos> fine_tick_cost;      ///< Of all `fine_ticks`.
  std::atomic<std::uint64_t> fine_ticks;  ///< That the thread took.
  std::atomic<std::uint64_t> calls;       ///< That may wake or block, but for polls, sleeps and contended locks.
  std::atomic<std::uint64_t> yields;      ///< Calls to `sched_yield`.
  std::atomic<std::uint64_t> untimed_contention;  ///< At locks that it takes too often for each turn to be timed.
  std::atomic<std::uint64_t> outside_waits;       ///< That a clock, a device or an unprofiled peer ended.
  std::atomic<Nanos> forced_turns;  ///< Spent in waits for an interpreter's lock that ended by interrupting its holder.
};

/// For a total that only one thread writes.
template <class Number>
void add(std::atomic<Number>& total, typename std::atomic<Number>::value_type amount) {
  total.store(total.load(kRelaxed) + amount, kRelaxed);
}

}  // namespace causal::protocol
