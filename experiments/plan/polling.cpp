#include "experiments/plan/polling.h"

#include <algorithm>

#include "experiments/estimate/gain.h"

namespace causal {

void PollingJudge::observe(const Pair& pair, PointId point) {
  // Below this, the extra turns drown in noise.
  constexpr int kLeastSpeedup = 20;
  constexpr double kLeastGain = 0.02;
  const Reading* const before = find_reading(pair.baseline, point);
  const Reading* const after = find_reading(pair.experiment, point);
  if (pair.speedup < kLeastSpeedup || before == nullptr || after == nullptr || before->visits == 0) return;
  // A quarter of what pure polling would show at the least.
  const double least_growth = pair.speedup / 100.0 / 4;
  const double visits = static_cast<double>(after->visits) / static_cast<double>(before->visits);
  const bool grows =
      to_seconds(pair.experiment.in_target) > (1 + least_growth) * visits * to_seconds(pair.baseline.in_target);
  const double unchanged = visits * to_seconds(before->virtual_time);
  ++pairs_;
  gains_ += grows && to_seconds(after->virtual_time) < (1 - kLeastGain) * unchanged ? 1 : 0;
  losses_ += grows && to_seconds(after->virtual_time) > (1 + kLeastGain) * unchanged ? 1 : 0;
}

bool PollingJudge::sees_polling() const {
  const int signs = std::max(gains_, losses_);
  return signs >= 4 && 3 * signs >= 2 * pairs_;
}

}  // namespace causal
