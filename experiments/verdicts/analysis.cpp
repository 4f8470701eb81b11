#include "experiments/verdicts/analysis.h"

#include <algorithm>
#include <set>

#include "experiments/checks/drift.h"
#include "experiments/verdicts/ranking.h"

namespace causal::experiments {
namespace {

/// A point's progress as it is at full speed.
struct Undisturbed {
  double visits = 0;
  double seconds = 0;
  double seconds_in_flight = 0;

  void add(const Reading& reading) {
    visits += static_cast<double>(reading.visits);
    seconds += to_seconds(reading.virtual_time);
    seconds_in_flight += to_seconds(reading.in_flight);
  }
};

PointResult describe_point(const Profile& profile, PointId point) {
  PointResult result{.point = profile.points[point]};
  Undisturbed whole{.seconds = to_seconds(profile.elapsed)};
  for (const Progress& progress : profile.progress) {
    if (progress.point != point) continue;
    result.visits += progress.visits;
    whole.visits += static_cast<double>(progress.visits);
    whole.seconds_in_flight += to_seconds(progress.in_flight);
  }
  Undisturbed baselines;
  std::uint64_t visits_in_windows = 0;
  for (const Pair& pair : profile.pairs) {
    if (const Reading* reading = find_reading(pair.experiment, point)) visits_in_windows += reading->visits;
    if (const Reading* reading = find_reading(pair.baseline, point)) {
      visits_in_windows += reading->visits;
      baselines.add(*reading);
    }
  }
  Undisturbed plain;
  for (const Pair& check : profile.checks) {
    const Reading* reading = find_reading(check.baseline, point);
    if (check.role == Role::kControl && reading != nullptr) plain.add(*reading);
  }
  if (result.visits == 0) result.visits = visits_in_windows;
  const Undisturbed& calm = plain.visits > 0 ? plain : baselines.visits > 0 ? baselines : whole;
  if (calm.seconds > 0) result.rate = calm.visits / calm.seconds;
  result.rate_in_run = whole.seconds > 0 ? whole.visits / whole.seconds : 0;
  if (result.point.kind == PointKind::kLatency && calm.visits > 0) {
    result.mean_latency = from_seconds(calm.seconds_in_flight / calm.visits);
  }
  return result;
}

int comparison_speedup(const Profile& profile) {
  std::set<int> speedups;
  for (const Pair& pair : profile.pairs) speedups.insert(pair.speedup);
  // Speedups drawn at random, as Coz's are, make a curve that can be read anywhere.
  constexpr std::size_t kManySpeedups = 6;
  if (speedups.size() >= kManySpeedups && *speedups.rbegin() > kUsualSpeedup) return kUsualSpeedup;
  return reference_speedup({speedups.begin(), speedups.end()});
}

void rank_point(const Profile& profile, const std::vector<PairList>& by_target, PointId point, PointResult& result) {
  const Question question{point, result.point.kind, result.speedup,
                          result.rate * to_seconds(result.mean_latency.value_or(Nanoseconds{}))};
  std::vector<double> phase_shares(by_target.size(), 1);
  for (const Phase& phase : profile.phases) phase_shares.at(phase.target) = std::min(phase.share, 1.0);
  std::vector<Assessment> assessments;
  for (TargetId target = 0; target < by_target.size(); ++target) {
    if (auto assessment =
            assess(profile.targets[target], by_target[target], profile.checks, phase_shares[target], question)) {
      assessments.push_back(std::move(*assessment));
    }
  }
  std::vector<const Target*> tried;
  tried.reserve(assessments.size());
  for (const Assessment& assessment : assessments) tried.push_back(&assessment.result.target);
  if (!tried.empty()) result.coverage = measure_coverage(profile, tried);
  result.has_chosen_targets = std::ranges::count(profile.pairs, Role::kScreen, &Pair::role) > 0;
  rank_targets(std::move(assessments), result);
}

Warning too_few_visits(const Point& point) {
  return {.message = "no gain could be measured at " + point.name +
                     ": too few of its visits fell within experiments. Run for longer, or choose a progress point "
                     "that is reached more often.",
          .point = point.name};
}

}  // namespace

Analysis analyse(const Profile& profile) {
  Analysis analysis{.warnings = profile.warnings, .pairs = profile.pairs.size()};
  std::vector<PairList> by_target(profile.targets.size());
  for (const Pair& pair : profile.pairs) by_target.at(pair.target).push_back(&pair);
  const int speedup = comparison_speedup(profile);

  for (PointId point = 0; point < profile.points.size(); ++point) {
    PointResult result = describe_point(profile, point);
    if (profile.narrowing != Narrowing::kNone && profile.pairs.empty() && result.visits == 0) continue;
    result.speedup = speedup;
    rank_point(profile, by_target, point, result);
    if (!profile.pairs.empty() && !result.has_targets()) analysis.warnings.push_back(too_few_visits(result.point));
    if (auto drift = baseline_drift(profile, point)) analysis.warnings.push_back(std::move(*drift));
    analysis.points.push_back(std::move(result));
  }
  return analysis;
}

}  // namespace causal::experiments
