// The one thing that flows from the profiler to the program: what to speed up, and by how much.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "libcausal/base/code_address.h"
#include "libcausal/protocol/pace.h"
#include "libcausal/protocol/records.h"

namespace causal::protocol {

/// A run of sorted ranges within a `RangePool`.
struct RangeSlice {
  std::uint32_t first;
  std::uint32_t count;
};

template <std::uint32_t Capacity>
struct RangePool {
  static constexpr std::uint32_t kCapacity = Capacity;
  AddressRange ranges[Capacity];

  [[nodiscard]] bool contains(RangeSlice slice, CodeAddress address) const {
    // The profiler may be rewriting the slice, which must cost one wrong answer and no more.
    const AddressRange* const begin = ranges + std::min(slice.first, Capacity);
    const AddressRange* const end = begin + std::min<std::size_t>(slice.count, ranges + Capacity - begin);
    const AddressRange* const found =
        std::partition_point(begin, end, [=](auto range) { return range.end <= address; });
    return found != end && found->begin <= address;
  }
};

/// The user's own code, as far as samples have shown it.
struct ScopeRanges {
  RangeSlice all;
  RangePool<1 << 16> pool;
};

/// Loops in which a thread waits for another without a call. The profiler only ever adds to them.
struct SpinLoops {
  static constexpr std::uint32_t kCapacity = 256;
  std::atomic<std::uint32_t> count;
  AddressRange ranges[kCapacity];

  [[nodiscard]] bool contains(CodeAddress address) const {
    return std::any_of(ranges, ranges + std::min(count.load(std::memory_order_acquire), kCapacity),
                       [=](auto range) { return range.contains(address); });
  }
};

/// Time belongs to a clause when all of its parts agree. A part that is empty agrees with everything.
struct Clause {
  RangeSlice code;     ///< Some frame is here.
  RangeSlice caller;   ///< That frame, or one further out, is here.
  bool must_own;       ///< No frame further in is in scope.
  bool needs_thread;   ///< `ThreadSlot::selected` is set, or the process matches one of `TargetRanges::processes`.
  WaitKind only_wait;  ///< The time is a wait of this kind.
};

/// Time is in the target when it belongs to any clause.
struct TargetRanges {
  static constexpr std::uint32_t kMaxClauses = 16;
  std::uint32_t clause_count;
  Clause clauses[kMaxClauses];
  char processes[4096];  ///< Globs, each ended by a NUL. An empty one ends the list.
  RangePool<1 << 16> pool;
};

/// All that decides whether a thread is in the target.
struct Whereabouts {
  std::span<const CodeAddress> stack;  ///< Innermost first.
  WaitKind wait = WaitKind::kNone;
  bool thread_selected = false;
};

inline bool belongs(const Whereabouts& where, const Clause& clause, const TargetRanges& target,
                    const ScopeRanges& scope) {
  if (clause.needs_thread && !where.thread_selected) return false;
  if (clause.only_wait != WaitKind::kNone && clause.only_wait != where.wait) return false;
  if (clause.code.count == 0) return true;
  auto frame = where.stack.begin();
  for (; frame != where.stack.end() && !target.pool.contains(clause.code, *frame); ++frame) {
    if (clause.must_own && scope.pool.contains(scope.all, *frame)) return false;
  }
  if (clause.caller.count == 0) return frame != where.stack.end();
  return std::any_of(frame, where.stack.end(), [&](auto outer) { return target.pool.contains(clause.caller, outer); });
}

inline bool in_target(const Whereabouts& where, const TargetRanges& target, const ScopeRanges& scope) {
  const Clause* const end = target.clauses + std::min(target.clause_count, TargetRanges::kMaxClauses);
  return std::any_of(target.clauses, end, [&](const Clause& clause) { return belongs(where, clause, target, scope); });
}

/// The profiler fills the entry that is not in use, and then points to it.
struct ExperimentBoard {
  /// The `expiry` while no profiler is there.
  static constexpr Nanos kLongAgo = -3600 * kSecond;

  alignas(64) std::atomic<std::uint32_t> epoch;
  std::atomic<std::uint32_t> scope_version;
  /// The profiler keeps moving this on. Once it has passed, no time is stretched: the profiler may be dead.
  std::atomic<Nanos> expiry;
  Experiment experiments[2];
  SpinLoops spin_loops;
  ScopeRanges scopes[2];
  TargetRanges targets[2];
  alignas(64) std::atomic<Nanos> latest_virtual_time;

  /// None if the program has written over it.
  [[nodiscard]] Experiment current() const {
    for (;;) {
      const std::uint32_t seen = epoch.load(std::memory_order_acquire);
      const Experiment experiment = experiments[seen % 2];
      std::atomic_thread_fence(std::memory_order_acquire);
      if (epoch.load(kRelaxed) == seen)
        return experiment.epoch == seen && experiment.pace.is_sound() ? experiment : Experiment{};
    }
  }

  /// How far virtual time is behind real time.
  [[nodiscard]] Nanos lag_at(Nanos now) const { return current().lag_at(std::min(now, expiry.load(kRelaxed))); }

  /// Virtual time for a clock: it never goes back, on any thread.
  Nanos virtual_clock(Nanos now) { return raise_to(latest_virtual_time, now - lag_at(now)); }
};

}  // namespace causal::protocol
