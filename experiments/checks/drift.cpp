#include "experiments/checks/drift.h"

#include <cmath>
#include <span>

#include "experiments/estimate/gain.h"
#include "experiments/estimate/statistics.h"
#include "experiments/estimate/tally.h"

namespace causal::experiments {
namespace {

constexpr std::size_t kBaselinesInAThird = 5;
// Pairing cancels a lesser drift, and shared machines wander by nearly this much.
constexpr double kNotableDrift = 1.3;
constexpr double kDriftStandardErrors = 4;

double variance_of_mean(std::span<const double> values) {
  Tally tally;
  for (const double value : values) tally.add(value);
  return tally.variance() / static_cast<double>(values.size());
}

}  // namespace

std::optional<Warning> baseline_drift(const Profile& profile, PointId point) {
  const bool is_latency = profile.points[point].kind == PointKind::kLatency;
  std::vector<double> log_costs;
  for (const Pair& pair : profile.pairs) {
    const Reading* reading = find_reading(pair.baseline, point);
    if (reading == nullptr || reading->visits == 0 || pair.grain != profile.pairs.back().grain) continue;
    const double cost = to_seconds(is_latency ? reading->in_flight : reading->virtual_time);
    if (cost > 0) log_costs.push_back(std::log(cost / static_cast<double>(reading->visits)));
  }
  const std::size_t third = log_costs.size() / 3;
  if (third < kBaselinesInAThird) return std::nullopt;
  const auto early = std::span(log_costs).first(third);
  const auto late = std::span(log_costs).last(third);
  const double change = median({late.begin(), late.end()}) - median({early.begin(), early.end()});
  const double error = std::sqrt(variance_of_mean(early) + variance_of_mean(late));
  if (std::abs(change) < std::max(std::log(kNotableDrift), kDriftStandardErrors * error)) return std::nullopt;

  return Warning{.message = std::string("the baseline drifted: ") + (is_latency ? "latency" : "time per unit") +
                            " at " + profile.points[point].name + (change > 0 ? " rose" : " fell") + " by " +
                            std::to_string(std::lround(100 * std::abs(std::expm1(change)))) +
                            "% from the first third of the run to the last, so each gain is an average over unlike "
                            "phases. Skip a start-up phase with --warmup, or use a steadier load.",
                 .point = profile.points[point].name};
}

}  // namespace causal::experiments
