#include "experiments/estimate/matched_costs.h"

#include <algorithm>
#include <cmath>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {
namespace {

// Below this, one visit more or less swings a window's cost so far that ratios are biased.
constexpr double kEnoughVisits = 8;
constexpr std::size_t kCostsToKnowTheSpread = 5;
constexpr double kUsualDeviations = 3;

struct Side {
  double visits = 0;
  double cost = 0;
  double in_target = 0;
  double delay = 0;

  void add(const Window& window, const Reading& reading, Metric metric) {
    visits += static_cast<double>(reading.visits);
    cost += static_cast<double>((metric == Metric::kTimePerUnit ? reading.virtual_time : reading.in_flight).count());
    in_target += static_cast<double>(window.in_target.count());
    delay += static_cast<double>(window.delay.count());
  }
};

struct Pool {
  Side baseline;
  Side experiment;
  double pairs = 0;

  [[nodiscard]] bool has_ratio() const {
    return baseline.visits > 0 && experiment.visits > 0 && baseline.cost > 0 && experiment.cost > 0;
  }

  [[nodiscard]] bool is_full() const {
    return has_ratio() &&
           (baseline.visits == experiment.visits || std::min(baseline.visits, experiment.visits) >= kEnoughVisits);
  }

  /// Scales both sides to the geometric mean of their visits, which favours neither.
  [[nodiscard]] MatchedCost matched() const {
    const double scale = std::sqrt(experiment.visits / baseline.visits);
    // A rare, long call of the target falls in one window only, and brings other code with it.
    const double uneven = 2 * std::abs(baseline.in_target * scale - experiment.in_target / scale);
    return {baseline.cost * scale, experiment.cost / scale, std::max(experiment.delay / scale, uneven), pairs};
  }
};

}  // namespace

std::vector<MatchedCost> matched_costs(const PairList& pairs, PointId point, Metric metric) {
  std::vector<MatchedCost> costs;
  Pool open;
  Pool last_and_open;  // What is left open at the end joins the last pool, so that no window is lost.
  for (const Pair* pair : pairs) {
    const Reading* baseline = find_reading(pair->baseline, point);
    const Reading* experiment = find_reading(pair->experiment, point);
    if (baseline == nullptr && experiment == nullptr) continue;
    const auto unvisited = [&](const Window& window) { return Reading{point, 0, window.real_time - window.delay}; };
    for (Pool* pool : {&open, &last_and_open}) {
      pool->baseline.add(pair->baseline, baseline != nullptr ? *baseline : unvisited(pair->baseline), metric);
      pool->experiment.add(pair->experiment, experiment != nullptr ? *experiment : unvisited(pair->experiment), metric);
      ++pool->pairs;
    }
    if (open.is_full()) {
      costs.push_back(open.matched());
      last_and_open = open;
      open = {};
    }
  }
  if (open.pairs > 0 && last_and_open.has_ratio()) {
    if (!costs.empty()) costs.pop_back();
    costs.push_back(last_and_open.matched());
  }
  return costs;
}

void share_stalls(std::vector<MatchedCost>& costs) {
  if (costs.size() < kCostsToKnowTheSpread) return;
  std::vector<double> values;
  values.reserve(costs.size());
  for (const MatchedCost& cost : costs) values.push_back(cost.experiment / cost.baseline);
  const double ratio = median(values);
  for (double& value : values) value = std::abs(value - ratio);
  const double spread = kUsualDeviations * kDeviationsPerMad * median(values);

  for (MatchedCost& cost : costs) {
    const double unstalled = std::min(cost.baseline, cost.experiment / ratio);
    const double surprise = cost.baseline - cost.experiment - unstalled * (1 - ratio);
    const double limit = spread * unstalled + cost.explicable;
    const double stall = surprise - std::clamp(surprise, -limit, limit);
    cost.baseline -= stall / 2;
    cost.experiment += stall / 2;
  }
}

}  // namespace causal::experiments
