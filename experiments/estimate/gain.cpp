#include "experiments/estimate/gain.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "experiments/estimate/matched_costs.h"
#include "experiments/estimate/percentiles.h"
#include "experiments/estimate/statistics.h"
#include "experiments/estimate/tally.h"

namespace causal::experiments {
namespace {

// Few enough that in a long run each batch outlasts the machine's moods; enough for a narrow t distribution.
constexpr std::size_t kMostBatches = 20;
// With two, the interval is 25 standard errors wide and now and then absurdly narrow.
constexpr std::size_t kBatchesForAnInterval = 3;

void add_cost(MatchedCost& sum, const MatchedCost& cost) {
  sum.baseline += cost.baseline;
  sum.experiment += cost.experiment;
  sum.pairs += cost.pairs;
}

Measurement batch_means(const std::vector<MatchedCost>& costs) {
  std::vector<MatchedCost> batches(std::min(costs.size(), kMostBatches));
  MatchedCost total;
  for (std::size_t index = 0; index < costs.size(); ++index) {
    add_cost(batches[index * batches.size() / costs.size()], costs[index]);
    add_cost(total, costs[index]);
  }
  const double ratio = total.experiment / total.baseline;
  const auto count = static_cast<double>(batches.size());

  Measurement measurement;
  Tally influence;  // Of each batch on the logarithm of the ratio.
  for (const MatchedCost& batch : batches) {
    const double pull = batch.experiment / total.experiment - batch.baseline / total.baseline;
    influence.add(count * pull);
    measurement.batches.push_back({100 * (1 - ratio * (1 + pull * total.pairs / batch.pairs)), batch.pairs});
  }
  const double degrees_of_freedom = batches.size() < kBatchesForAnInterval ? 0 : count - 1;
  measurement.estimate =
      log_ratio_estimate(std::log(ratio), std::sqrt(influence.variance() / count), degrees_of_freedom);
  measurement.estimate.pairs = static_cast<std::size_t>(total.pairs);
  return measurement;
}

}  // namespace

const Reading* find_reading(const Window& window, PointId point) {
  const auto found = std::ranges::find(window.readings, point, &Reading::point);
  return found == window.readings.end() ? nullptr : &*found;
}

std::optional<Measurement> measure_gain(const PairList& pairs, PointId point, Metric metric) {
  if (metric == Metric::kMedianLatency || metric == Metric::kP99Latency) {
    const auto estimate = percentile_gain(pairs, point, metric == Metric::kMedianLatency ? 0.5 : 0.99);
    if (!estimate) return std::nullopt;
    return Measurement{*estimate, {}};
  }
  std::vector<MatchedCost> costs = matched_costs(pairs, point, metric);
  if (costs.empty()) return std::nullopt;
  // A queue turns a small speedup into a large fall of latency, so there no difference is too large to be real.
  if (metric == Metric::kTimePerUnit) share_stalls(costs);
  return batch_means(costs);
}

PairList latest_generation(PairList pairs) {
  std::pair<int, int> latest;
  for (const Pair* pair : pairs) latest = std::max(latest, pair->generation());
  std::erase_if(pairs, [&](const Pair* pair) { return pair->generation() < latest; });
  return pairs;
}

std::optional<Estimate> estimate_gain(std::span<const Pair> pairs, PointId point, Metric metric) {
  PairList list;
  for (const Pair& pair : pairs) list.push_back(&pair);
  const auto measurement = measure_gain(latest_generation(list), point, metric);
  if (!measurement) return std::nullopt;
  return measurement->estimate;
}

int reference_speedup(const std::vector<int>& speedups) {
  if (speedups.empty()) return kUsualSpeedup;
  return std::ranges::min(
      speedups, {}, [](int speedup) { return std::tuple(speedup == 0, std::abs(speedup - kUsualSpeedup), -speedup); });
}

}  // namespace causal::experiments
