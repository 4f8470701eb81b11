#pragma once

#include <deque>

#include "libcausal/base/units.h"

namespace causal::experiments {

/// Keeps what the experiments take from a program's throughput within a limit, over any five seconds.
class SlowdownBudget {
 public:
  /// `limit` is a share of the throughput; 1 for none.
  explicit SlowdownBudget(double limit = 1);

  /// From `now` on, the pace makes the program `slowness` times slower at most.
  void note_pace(Nanoseconds now, double slowness);

  /// How long such a pace may last from `now`, and how long after a full rest. Either may be `kNoLimit`.
  [[nodiscard]] Nanoseconds allowance(Nanoseconds now, double slowness) const;
  [[nodiscard]] Nanoseconds longest(double slowness) const;
  /// Whether the last second took more than its part. Resting then spreads the cost evenly.
  [[nodiscard]] bool is_ahead(Nanoseconds now) const;

  static constexpr Nanoseconds kNoLimit = Nanoseconds::max() / 2;
  /// In percent: less leaves too little over what merely watching costs.
  static constexpr int kLeastLimit = 5;

 private:
  struct Change {
    Nanoseconds time;
    double loss;
  };

  [[nodiscard]] double seconds_lost(Nanoseconds from, Nanoseconds now) const;

  double rate_;  ///< The share that paces may take.
  std::deque<Change> changes_;
};

}  // namespace causal::experiments
