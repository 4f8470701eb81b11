// The findings of a profile's experiments, as every report shows them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "experiments/checks/self_check.h"
#include "experiments/estimate/curve.h"
#include "experiments/verdicts/coverage.h"
#include "experiments/verdicts/verdict.h"
#include "libcausal/profile/profile.h"

namespace causal::experiments {

struct TargetResult {
  Target target;
  Verdict verdict = Verdict::kNotEnoughData;
  /// False when the figures come from the pairs that the planner chose by, and so may flatter or wrong the target.
  bool confirmed = false;
  CurvePoint headline;  ///< At the point's `speedup`, unless the target was tried at just one other.
  bool headline_is_fitted = false;
  double score = 0;        ///< What the ranking goes by: a cautious guess at the gain, from all pairs and its share.
  double share = 0;        ///< The target's time over elapsed time, summed over threads.
  double phase_share = 1;  ///< Already applied to every gain here.
  std::size_t pairs = 0;   ///< Of both roles.
  std::vector<CurvePoint> curve;  ///< Measured, by rising speedup.
  std::vector<CurvePoint> p50;    ///< The gain in median latency, where requests had ids.
  std::vector<CurvePoint> p99;
  std::optional<Fit> fit;
  std::optional<SelfCheck> check;  ///< Every interval here allows for its error.
  bool has_time_to_spare = false;  ///< The rate is set from outside, so the gains are none.
};

struct PointResult {
  Point point;
  std::uint64_t visits = 0;
  double rate = 0;         ///< Visits a second, at full speed.
  double rate_in_run = 0;  ///< Over the whole run, which the experiments slowed.
  std::optional<Nanoseconds> mean_latency;
  int speedup = kUsualSpeedup;      ///< The speedup at which targets are compared.
  std::vector<TargetResult> lines;  ///< Each list is best first.
  std::vector<TargetResult> functions;
  std::vector<TargetResult> classes;
  std::optional<Coverage> coverage;
  bool has_chosen_targets = false;  ///< The planner chose them, and not the user.

  [[nodiscard]] bool has_targets() const { return !lines.empty() || !functions.empty() || !classes.empty(); }
};

struct Analysis {
  std::vector<PointResult> points;  ///< Indexed like `Profile::points`.
  std::vector<Warning> warnings;    ///< The profile's own, then those that the numbers give cause for.
  std::size_t pairs = 0;
};

Analysis analyse(const Profile& profile);

/// Of one experiment that a script asked for.
struct ExperimentResult {
  std::string target;
  Point point;
  int speedup = 0;
  Estimate estimate;
  std::optional<SelfCheck> check;
  std::vector<std::string> warnings;
};

}  // namespace causal::experiments
