#pragma once

#include <random>

#include "libcausal/base/units.h"

namespace causal::wallclock {

/// Chooses the time between two rounds of glimpses: that of the rate asked for, or longer where rounds would cost the
/// program too much. Totals do not depend on it.
class RoundPacer {
 public:
  /// Rounds that take the CPU samples too get more room.
  RoundPacer(int rate, bool takes_cpu_samples);

  /// `cost` is the CPU time that we used since the last round. `has_spare_core` says whether that took none from the
  /// program.
  Nanoseconds next_gap(Nanoseconds cost, bool has_spare_core);
  /// The mean of the gaps at present.
  [[nodiscard]] Nanoseconds period() const { return from_seconds(period_); }

 private:
  double asked_period_;
  double period_;
  double spare_budget_;
  double crowded_budget_;
  double cost_ = 0;
  double crowding_ = 0;
  std::minstd_rand random_;
};

}  // namespace causal::wallclock
