#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "libcausal/profile/units.h"
#include "libcausal/protocol/shared.h"

namespace causal {

/// A `protocol::Clause` before it is published. A target is one or more of these.
struct TargetClause {
  std::vector<AddressRange> code;
  std::vector<AddressRange> caller;
  bool must_own = false;
  protocol::WaitKind only_wait = protocol::WaitKind::kNone;
  std::string threads;  ///< A glob on thread names.
};

/// Puts experiments on the board. Times are readings of the monotonic clock.
class ExperimentPublisher {
 public:
  explicit ExperimentPublisher(protocol::Shared& shared) : shared_(shared) {}

  void set_scope(std::span<const AddressRange> ranges);
  void add_spin_loop(AddressRange range);
  /// Takes effect with the next `begin`. False if the target is too large to publish whole.
  bool set_target(std::uint32_t identity, std::span<const TargetClause> clauses);
  /// Begins a window. `unit` is the usual time between visits, or zero.
  void begin(const protocol::Pace& pace, Nanoseconds unit, Nanoseconds now);

 private:
  protocol::Shared& shared_;
  std::uint32_t epoch_ = 0;
  std::uint32_t scope_version_ = 0;
  std::uint32_t spin_loops_ = 0;
  std::uint32_t target_ = 0;
  std::uint32_t ranges_in_use_ = 0;
  std::uint32_t ranges_next_ = 0;
};

}  // namespace causal
