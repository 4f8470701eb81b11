#include "libcausal/process/experiment_publisher.h"

#include <algorithm>

#include "libcausal/base/clock.h"

namespace causal::process {
namespace {

/// Appends what fits.
template <class Pool>
protocol::RangeSlice append(Pool& pool, std::uint32_t& used, std::span<const AddressRange> ranges) {
  const protocol::RangeSlice slice{
      used, static_cast<std::uint32_t>(std::min<std::size_t>(ranges.size(), Pool::kCapacity - used))};
  std::copy_n(ranges.begin(), slice.count, pool.ranges + used);
  used += slice.count;
  return slice;
}

}  // namespace

ExperimentPublisher::ExperimentPublisher(protocol::Shared& shared)
    : shared_(shared),
      epoch_(shared.board.epoch.load()),
      scope_version_(shared.board.scope_version.load()),
      first_target_((shared.visitors.fetch_add(1) << 16) + 1) {
  shared.board.spin_loops.count.store(0);
  set_scope({});
  begin({}, {}, monotonic_now());
}

void ExperimentPublisher::set_scope(std::span<const AddressRange> ranges) {
  protocol::ScopeRanges& scope = shared_.board.scopes[++scope_version_ % 2];
  std::uint32_t used = 0;
  scope.all = append(scope.pool, used, ranges);
  shared_.board.scope_version.store(scope_version_, std::memory_order_release);
}

void ExperimentPublisher::add_spin_loop(AddressRange range) {
  if (spin_loops_ == protocol::SpinLoops::kCapacity || shared_.board.spin_loops.contains(range.begin)) return;
  shared_.board.spin_loops.ranges[spin_loops_++] = range;
  shared_.board.spin_loops.count.store(spin_loops_, std::memory_order_release);
}

bool ExperimentPublisher::set_target(std::uint32_t identity, std::span<const TargetClause> clauses) {
  target_ = 0;
  ranges_next_ = 1 - ranges_in_use_;
  protocol::TargetRanges& target = shared_.board.targets[ranges_next_];
  if (clauses.size() > protocol::TargetRanges::kMaxClauses) return false;
  std::uint32_t used = 0;
  std::size_t wanted = 0;
  std::string globs;
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    const TargetClause& clause = clauses[i];
    target.clauses[i] = {.code = append(target.pool, used, clause.code),
                         .caller = append(target.pool, used, clause.caller),
                         .must_own = clause.must_own,
                         .needs_thread = clause.selects_threads(),
                         .only_wait = clause.only_wait};
    wanted += clause.code.size() + clause.caller.size();
    if (!clause.processes.empty()) globs += clause.processes + '\0';
  }
  if (globs.size() >= sizeof target.processes) return false;
  target.processes[globs.copy(target.processes, globs.size())] = '\0';
  target.clause_count = clauses.size();
  if (used == wanted) target_ = first_target_ + identity;
  return used == wanted;
}

void ExperimentPublisher::begin(const protocol::Pace& pace, Nanoseconds unit, Nanoseconds now) {
  ranges_in_use_ = ranges_next_;
  const Nanoseconds lag = virtual_lag(shared_, now);
  ++epoch_;
  pace_ = pace;
  shared_.board.experiments[epoch_ % 2] = {.epoch = epoch_,
                                           .target = target_,
                                           .ranges = ranges_in_use_,
                                           .pace = pace,
                                           .unit = unit.count(),
                                           .began = now.count(),
                                           .lag = lag.count()};
  shared_.board.epoch.store(epoch_, std::memory_order_release);
}

void ExperimentPublisher::keep_alive(Nanoseconds now, bool has_run) {
  constexpr Nanoseconds kLifetime = std::chrono::milliseconds(500);
  // A stray write of the program's could make any pace of it, which would last until the next window.
  if (protocol::Pace& pace = shared_.board.experiments[epoch_ % 2].pace; pace != pace_) pace = pace_;
  if (shared_.board.expiry.exchange((now + kLifetime).count()) < now.count() && has_run) ++lapses_;
}

}  // namespace causal::process
