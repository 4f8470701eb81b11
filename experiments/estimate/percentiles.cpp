#include "experiments/estimate/percentiles.h"

#include <algorithm>
#include <cmath>

#include "experiments/estimate/statistics.h"
#include "experiments/estimate/tally.h"

namespace causal::experiments {
namespace {

// The jackknife of a quantile holds only when each group left out is large.
constexpr std::size_t kPercentileGroups = 10;
constexpr double kRequestsInTail = 3;

struct WeightedLatency {
  double latency = 0;
  double requests = 0;  ///< How many it stands for.
  std::size_t group = 0;
};

std::vector<WeightedLatency> sorted_latencies(const PairList& pairs, Window Pair::*side, PointId point,
                                              std::size_t groups) {
  std::vector<WeightedLatency> all;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const Reading* reading = find_reading(pairs[index]->*side, point);
    if (reading == nullptr) continue;
    for (const Nanoseconds latency : reading->latencies) {
      const double requests = static_cast<double>(reading->visits) / static_cast<double>(reading->latencies.size());
      all.push_back({static_cast<double>(latency.count()), std::max(requests, 1.0), index * groups / pairs.size()});
    }
  }
  std::ranges::sort(all, {}, &WeightedLatency::latency);
  return all;
}

double log_percentile(const std::vector<WeightedLatency>& sorted, double fraction,
                      std::optional<std::size_t> left_out) {
  double remaining = 0;
  for (const WeightedLatency& entry : sorted) remaining += entry.group == left_out ? 0 : fraction * entry.requests;
  for (const WeightedLatency& entry : sorted) {
    if (entry.group == left_out) continue;
    remaining -= entry.requests;
    if (remaining <= 0) return std::log(std::max(entry.latency, 1.0));
  }
  return 0;
}

}  // namespace

std::optional<Estimate> percentile_gain(const PairList& pairs, PointId point, double fraction) {
  const std::size_t groups = std::min(pairs.size(), kPercentileGroups);
  const auto baseline = sorted_latencies(pairs, &Pair::baseline, point, groups);
  const auto experiment = sorted_latencies(pairs, &Pair::experiment, point, groups);
  if (static_cast<double>(std::min(baseline.size(), experiment.size())) * (1 - fraction) < kRequestsInTail) {
    return std::nullopt;
  }
  const auto log_ratio = [&](std::optional<std::size_t> left_out) {
    return log_percentile(experiment, fraction, left_out) - log_percentile(baseline, fraction, left_out);
  };
  Tally partial;
  for (std::size_t group = 0; group < groups; ++group) partial.add(log_ratio(group));
  const auto count = static_cast<double>(groups);
  Estimate estimate =
      log_ratio_estimate(log_ratio(std::nullopt), (count - 1) * std::sqrt(partial.variance() / count), count - 1);
  estimate.pairs = pairs.size();
  return estimate;
}

}  // namespace causal::experiments
