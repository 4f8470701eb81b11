#include "experiments/verdicts/ranking.h"

#include <algorithm>
#include <cmath>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {
namespace {

constexpr double kFalseDiscoveryRate = 0.05;
// Stretching disturbs a program by about this much, so a smaller gain of a large target is not believed.
constexpr double kLeastGain = 1;
// An interval that ends below this rules out a useful gain. For the largest targets, three times this does.
constexpr double kNegligibleGain = 2;
constexpr double kFlatSlope = 1.0 / 3;
// The standard deviations by which doubt lowers a target in the ranking.
constexpr double kCaution = 0.4;
// A proven gain ranks with an unproven one of this many times its size.
constexpr double kWorthOfProof = 1.5;

bool is_testable(const TargetResult& result) {
  return result.confirmed && result.headline.speedup > 0 && result.headline.estimate.interval;
}

/// A curve that climbs and then falls may be near zero at the headline's speedup.
const Estimate& telling_estimate(const TargetResult& result) {
  const Estimate& headline = result.headline.estimate;
  if (!result.fit || !result.fit->knee) return headline;
  const Estimate& knee = result.fit->knee->estimate;
  constexpr double kSureKnee = 0.001;  // The knee is where the gain looked best, so it must meet a higher standard.
  return knee.gain > 0 && knee.p_value < std::min(headline.p_value, kSureKnee) ? knee : headline;
}

Verdict judge(const Assessment& assessment, double significant) {
  const TargetResult& result = assessment.result;
  const Estimate& estimate = telling_estimate(result);
  if (result.check && !result.check->passed) return Verdict::kUnreliable;
  if (!estimate.interval) return Verdict::kNotEnoughData;
  const bool is_finding = is_testable(result) && estimate.p_value <= significant;
  const double disturbance = result.check ? std::min(result.check->error, assessment.ceiling / 5) : 0;
  if (is_finding && std::abs(estimate.gain) >= std::max(std::min(kLeastGain, assessment.ceiling / 3), disturbance)) {
    if (estimate.gain < 0) return Verdict::kContention;
    const bool flattens = result.fit && result.fit->knee && result.fit->slope_interval.low > 0 &&
                          result.fit->knee->slope_after < kFlatSlope * result.fit->slope;
    return flattens ? Verdict::kSaturates : Verdict::kPays;
  }
  const double negligible = std::clamp(assessment.ceiling / 3, kNegligibleGain, 3 * kNegligibleGain);
  const auto [low, high] = *estimate.interval;
  return high <= negligible && low >= -3 * negligible && low < kLeastGain && high > -kLeastGain
             ? Verdict::kNoEffect
             : Verdict::kNotEnoughData;
}

double usual_noise(const std::vector<Assessment>& assessments) {
  constexpr double kUnknownNoise = 10;
  std::vector<double> variances;
  for (const Assessment& assessment : assessments) {
    if (assessment.evidence.variance > 0) variances.push_back(assessment.evidence.variance);
  }
  return variances.empty() ? kUnknownNoise : std::sqrt(median(variances));
}

/// False where screening pairs, which are not published, know much that the figure shown does not.
bool speaks_for_itself(const TargetResult& result) {
  constexpr double kSmallError = 0.1;
  std::size_t published = 0;
  for (const CurvePoint& point : result.curve) published += point.estimate.pairs;
  return published == result.pairs || result.headline.estimate.error < kSmallError * result.headline.estimate.gain;
}

void sort_best_first(std::vector<TargetResult>& results, int speedup) {
  std::ranges::stable_sort(results, std::greater{}, &TargetResult::score);
  // Among the proven leaders the order is that of the figures shown, which readers would otherwise doubt.
  const auto unproven = std::ranges::find_if_not(results, [&](const TargetResult& result) {
    return pays(result.verdict) && result.headline.speedup == speedup && speaks_for_itself(result);
  });
  std::ranges::stable_sort(results.begin(), unproven, std::greater{},
                           [](const TargetResult& result) { return result.headline.estimate.gain; });
}

}  // namespace

void rank_targets(std::vector<Assessment> assessments, PointResult& point) {
  std::vector<double> p_values;
  for (const Assessment& assessment : assessments) {
    if (is_testable(assessment.result)) p_values.push_back(telling_estimate(assessment.result).p_value);
  }
  const double significant = discovery_threshold(p_values, kFalseDiscoveryRate);
  const double noise = usual_noise(assessments);
  for (Assessment& assessment : assessments) {
    TargetResult& result = assessment.result;
    result.verdict = judge(assessment, significant);
    const Belief belief = believe(assessment.ceiling, assessment.evidence, noise);
    result.score = (belief.mean - kCaution * belief.deviation) * (pays(result.verdict) ? kWorthOfProof : 1);
    const TargetKind kind = result.target.kind;
    auto& list = kind == TargetKind::kLine       ? point.lines
                 : kind == TargetKind::kFunction ? point.functions
                                                 : point.classes;
    list.push_back(std::move(result));
  }
  for (auto* list : {&point.lines, &point.functions, &point.classes}) sort_best_first(*list, point.speedup);
}

}  // namespace causal::experiments
