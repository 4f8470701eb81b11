#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/process/shared_memory.h"
#include "libcausal/protocol/shared.h"

namespace causal::process {

/// A `protocol::Clause` before it is published. A target is one or more of these.
struct TargetClause {
  std::vector<AddressRange> code;
  std::vector<AddressRange> caller;
  bool must_own = false;
  protocol::WaitKind only_wait = protocol::WaitKind::kNone;
  std::string threads;    ///< A glob on thread names.
  std::string processes;  ///< A glob on command lines.

  [[nodiscard]] bool selects_threads() const { return !threads.empty() || !processes.empty(); }
};

/// Puts experiments on the board. Times are readings of the monotonic clock.
class ExperimentPublisher {
 public:
  /// Ends whatever an earlier profiler has left on the board.
  explicit ExperimentPublisher(protocol::Shared& shared);

  void set_scope(std::span<const AddressRange> ranges);
  void add_spin_loop(AddressRange range);
  /// Takes effect with the next `begin`. False if the target is too large to publish whole.
  bool set_target(std::uint32_t identity, std::span<const TargetClause> clauses);
  /// Begins a window. `unit` is the usual time between visits, or zero.
  void begin(const protocol::Pace& pace, Nanoseconds unit, Nanoseconds now);

  /// An experiment expires unless this is called often, so that our death or hang leaves the program at full speed.
  void keep_alive(Nanoseconds now, bool has_run);
  /// How often that came too late while a program ran.
  [[nodiscard]] std::uint64_t lapses() const { return lapses_; }
  [[nodiscard]] Nanoseconds virtual_time(Nanoseconds now) const { return now - virtual_lag(shared_, now); }

 private:
  protocol::Shared& shared_;
  protocol::Pace pace_;
  std::uint64_t lapses_ = 0;
  std::uint32_t epoch_;
  std::uint32_t scope_version_;
  std::uint32_t first_target_;  ///< The program remembers what it has learnt of an earlier profiler's targets.
  std::uint32_t spin_loops_ = 0;
  std::uint32_t target_ = 0;
  std::uint32_t ranges_in_use_ = 0;
  std::uint32_t ranges_next_ = 0;
};

}  // namespace causal::process
