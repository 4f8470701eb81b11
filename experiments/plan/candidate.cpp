#include "experiments/plan/candidate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {

void NoiseLevel::add_difference(double difference) {
  constexpr std::size_t kRemembered = 63;
  constexpr double kTrustInFirstGuess = 2;
  recent_.push_back(std::abs(difference));
  if (recent_.size() > kRemembered) recent_.pop_front();
  const double seen = kDeviationsPerMad * median({recent_.begin(), recent_.end()}) / std::numbers::sqrt2;
  const auto count = static_cast<double>(recent_.size());
  deviation_ = (count * seen + kTrustInFirstGuess * kFirstGuess) / (count + kTrustInFirstGuess);
}

std::optional<double> bounded_gain(const Reading& baseline, const Reading& experiment) {
  const bool is_latency = baseline.in_flight.count() > 0 || experiment.in_flight.count() > 0;
  const auto cost = [&](const Reading& reading) {
    return std::max(to_seconds(is_latency ? reading.in_flight : reading.virtual_time), 0.0);
  };
  // Each cost per visit, times both counts of visits.
  const double before = cost(baseline) * static_cast<double>(experiment.visits);
  const double after = cost(experiment) * static_cast<double>(baseline.visits);
  if (before == 0 && after == 0) return std::nullopt;
  return 100 * (before - after) / std::max(before, after);
}

}  // namespace causal::experiments
