#include "experiments/verdicts/comparison.h"

#include <algorithm>
#include <cmath>

#include "experiments/estimate/statistics.h"
#include "experiments/estimate/tally.h"

namespace causal::experiments {
namespace {

/// The curve with the origin in front.
std::vector<CurvePoint> known_curve(const TargetResult& target) {
  std::vector<CurvePoint> curve{{0, {.interval = Interval{}}}};
  for (const CurvePoint& point : target.fit ? target.fit->band : target.curve) {
    if (point.speedup > 0) curve.push_back(point);
  }
  return curve;
}

/// Straight between neighbouring points, and straight on beyond the ends.
Estimate read_curve(const std::vector<CurvePoint>& curve, double speedup) {
  const auto right = std::find_if(curve.begin() + 1, curve.end() - 1,
                                  [&](const CurvePoint& point) { return point.speedup >= speedup; });
  const CurvePoint& left = *(right - 1);
  const double along = (speedup - left.speedup) / (right->speedup - left.speedup);
  Estimate estimate{.gain = std::lerp(left.estimate.gain, right->estimate.gain, along), .pairs = right->estimate.pairs};
  if (left.estimate.interval && right->estimate.interval) {
    const double low = std::lerp(left.estimate.interval->low, right->estimate.interval->low, along);
    const double high = std::lerp(left.estimate.interval->high, right->estimate.interval->high, along);
    estimate.interval = {std::min(low, high), std::max(low, high)};
  }
  return estimate;
}

}  // namespace

std::optional<Comparison> compare_costs(const std::vector<PairedCost>& costs) {
  Tally log_before;
  Tally log_ratio;
  for (const auto& [before, after] : costs) {
    if (before <= 0 || after <= 0) return std::nullopt;
    log_before.add(std::log(before));
    log_ratio.add(std::log(after / before));
  }
  if (costs.empty()) return std::nullopt;
  const auto count = static_cast<double>(costs.size());
  Estimate estimate = log_ratio_estimate(log_ratio.mean(), std::sqrt(log_ratio.variance() / count), count - 1);
  estimate.pairs = costs.size();
  return Comparison{std::exp(log_before.mean()), std::exp(log_before.mean() + log_ratio.mean()), estimate};
}

std::optional<Comparison> compare_amounts(const std::vector<PairedCost>& costs) {
  Tally before;
  Tally after;
  for (const PairedCost& cost : costs) {
    before.add(cost.before);
    after.add(cost.after);
  }
  if (before.mean() <= 0) return std::nullopt;
  const double ratio = after.mean() / before.mean();
  Tally residual;
  for (const PairedCost& cost : costs) residual.add(100 * (cost.after - ratio * cost.before) / before.mean());
  const auto count = static_cast<double>(costs.size());
  Estimate estimate{.gain = 100 * (1 - ratio)};
  if (count > 1) estimate = t_estimate(estimate.gain, std::sqrt(residual.variance() / count), count - 1);
  estimate.pairs = costs.size();
  return Comparison{before.mean(), after.mean(), estimate};
}

std::optional<Prediction> predict_gain(const TargetResult& target, const Estimate& speedup) {
  constexpr double kNear = 12;
  const std::vector<CurvePoint> curve = known_curve(target);
  if (curve.size() < 2) return std::nullopt;
  Prediction prediction{read_curve(curve, speedup.gain)};
  const bool is_covered = target.fit && speedup.gain > -kNear && speedup.gain < curve.back().speedup;
  prediction.extrapolated = !is_covered && std::ranges::none_of(curve, [&](const CurvePoint& point) {
    return std::abs(point.speedup - speedup.gain) <= kNear;
  });
  if (auto& interval = prediction.estimate.interval; interval && speedup.interval) {
    const double gain = prediction.estimate.gain;
    const double shift =
        (read_curve(curve, speedup.interval->high).gain - read_curve(curve, speedup.interval->low).gain) / 2;
    interval = {gain - std::hypot(gain - interval->low, shift), gain + std::hypot(interval->high - gain, shift)};
  }
  return prediction;
}

}  // namespace causal::experiments
