#include "experiments/verdicts/target_result.h"

#include <algorithm>
#include <map>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {
namespace {

constexpr double kMostShareOfOneThread = 1.1;

/// The gains of one metric at each speedup, weighted by the share of the run that they speak for.
struct Series {
  std::vector<CurvePoint> points;
  std::vector<Observation> observations;
};

Series measure_series(const PairList& pairs, PointId point, Metric metric, double phase_share) {
  std::map<int, PairList> by_speedup;
  for (const Pair* pair : pairs) by_speedup[pair->speedup].push_back(pair);
  Series series;
  for (const auto& [speedup, group] : by_speedup) {
    const auto measurement = measure_gain(group, point, metric);
    if (!measurement) continue;
    series.points.push_back({speedup, scaled(measurement->estimate, phase_share)});
    for (const Batch& batch : measurement->batches) {
      series.observations.push_back({speedup, batch.gain * phase_share, batch.pairs});
    }
  }
  return series;
}

std::size_t pairs_of(const CurvePoint& point) { return point.estimate.pairs; }

/// Prefers a measured gain at the wanted speedup, unless most of the evidence is at others.
void choose_headline(TargetResult& result, int wanted) {
  const auto measured = std::ranges::find(result.curve, wanted, &CurvePoint::speedup);
  const bool is_measured = measured != result.curve.end();
  if (result.fit && wanted > 0 && wanted < std::ssize(result.fit->band)) {
    const CurvePoint& fitted = result.fit->band[wanted];
    result.headline_is_fitted =
        !is_measured || !measured->estimate.interval || 5 * pairs_of(*measured) < pairs_of(fitted);
    result.headline = result.headline_is_fitted ? fitted : *measured;
  } else {
    result.headline = is_measured ? *measured : *std::ranges::max_element(result.curve, {}, pairs_of);
  }
}

double visits_in(const Window& window) {
  double visits = 0;
  for (const Reading& reading : window.readings) visits += static_cast<double>(reading.visits);
  return std::max(visits, 1.0);
}

/// Either side is set against the virtual time that its visits take in the baseline.
double share_in(const PairList& pairs, Window Pair::*side) {
  double in_target = 0;
  double elapsed = 0;
  for (const Pair* pair : pairs) {
    in_target += to_seconds((pair->*side).in_target) * visits_in(pair->baseline) / visits_in(pair->*side);
    elapsed += to_seconds(pair->baseline.real_time - pair->baseline.delay);
  }
  return elapsed > 0 ? in_target / elapsed : 0;
}

/// False when the pairs give no figure.
bool draw_curve(TargetResult& result, const PairList& pairs, const Question& question) {
  Series series = measure_series(pairs, question.point, main_metric(question.kind), result.phase_share);
  if (series.points.empty()) return false;
  result.curve = std::move(series.points);
  // Of a target that several threads run at once, only one thread's part can be on the critical path.
  const double share = share_in(pairs, &Pair::baseline);
  const bool slope_is_known = question.kind == PointKind::kThroughput && share > 0 && share < kMostShareOfOneThread;
  result.fit = fit_curve(series.observations,
                         slope_is_known ? std::optional(std::min(share, 1.0) * result.phase_share) : std::nullopt);
  choose_headline(result, question.speedup);
  return true;
}

double share_of_time(const PairList& pairs) {
  const double baseline = share_in(pairs, &Pair::baseline);
  const double experiment = share_in(pairs, &Pair::experiment);
  // Among few windows, one stall inside a small target would make it look large.
  return pairs.size() < kPairsToConfirm ? std::min(baseline, experiment) : (baseline + experiment) / 2;
}

Evidence evidence_at(const CurvePoint& headline, int speedup) {
  const double factor = headline.speedup > 0 ? static_cast<double>(speedup) / headline.speedup : 1;
  const Estimate estimate = scaled(headline.estimate, factor);
  // A pair at a lesser speedup says less about this one.
  const double pairs = static_cast<double>(estimate.pairs) / std::max(factor * factor, 1.0);
  return {pairs, estimate.gain, pairs > 1 ? estimate.error * estimate.error * pairs : 0};
}

void for_each_gain(TargetResult& result, auto change) {
  change(result.headline.speedup, result.headline.estimate);
  for (std::vector<CurvePoint>* const curve : {&result.curve, &result.p50, &result.p99}) {
    for (CurvePoint& point : *curve) change(point.speedup, point.estimate);
  }
  if (!result.fit) return;
  for (CurvePoint& point : result.fit->band) change(point.speedup, point.estimate);
  change(result.fit->greatest.speedup, result.fit->greatest.estimate);
  if (result.fit->knee) change(result.fit->knee->speedup, result.fit->knee->estimate);
}

void heed(Witnesses witnesses, const Question& question, TargetResult& result) {
  if (witnesses.limit) witnesses.limit = scaled(*witnesses.limit, result.phase_share);
  result.has_time_to_spare = question.kind == PointKind::kThroughput && cannot_gain(witnesses);
  if (result.has_time_to_spare) {
    result.fit.reset();
    for_each_gain(result, [&](int speedup, Estimate& gain) { gain = no_gain(witnesses, speedup, gain.pairs); });
  }
  const CurvePoint headline = result.headline;
  result.check = check_gain(witnesses, headline.estimate, headline.speedup,
                            gain_ceiling(result.share, headline.speedup, question.in_flight));
  if (!result.check) return;
  const bool has_passed = result.check->passed;
  const double error_per_point = result.check->error / headline.speedup;
  for_each_gain(result,
                [&](int speedup, Estimate& gain) { gain = widened(gain, error_per_point * speedup, has_passed); });
}

}  // namespace

std::optional<Assessment> assess(const Target& target, const PairList& every_pair, std::span<const Pair> checks,
                                 double phase_share, const Question& question) {
  const PairList pairs = latest_generation(every_pair);
  if (pairs.empty()) return std::nullopt;
  TargetResult result{.target = target, .phase_share = phase_share, .pairs = pairs.size()};
  result.share = share_of_time(pairs) * result.phase_share;
  if (!draw_curve(result, pairs, question)) return std::nullopt;
  Evidence evidence = evidence_at(result.headline, question.speedup);

  PairList confirming = pairs;
  std::erase_if(confirming, [](const Pair* pair) { return pair->role != Role::kConfirm; });
  result.confirmed = confirming.size() == pairs.size() ||
                     (confirming.size() >= kPairsToConfirm && draw_curve(result, confirming, question));
  if (question.kind == PointKind::kLatency) {
    const PairList& published = result.confirmed ? confirming : pairs;
    result.p50 = measure_series(published, question.point, Metric::kMedianLatency, result.phase_share).points;
    result.p99 = measure_series(published, question.point, Metric::kP99Latency, result.phase_share).points;
  }
  const double ceiling = gain_ceiling(result.share, question.speedup, question.in_flight);
  const Witnesses witnesses =
      hear_witnesses(checks, pairs.front()->target, pairs.front()->grain, question.point, main_metric(question.kind));
  heed(witnesses, question, result);
  if (result.has_time_to_spare) evidence.gain = 0;
  return Assessment{std::move(result), evidence, ceiling};
}

}  // namespace causal::experiments
