// One target's figures at one point, before it is compared with the others.
#pragma once

#include <optional>

#include "experiments/estimate/belief.h"
#include "experiments/estimate/gain.h"
#include "experiments/verdicts/analysis.h"

namespace causal::experiments {

struct Question {
  PointId point = 0;
  PointKind kind = PointKind::kThroughput;
  int speedup = kUsualSpeedup;  ///< At which targets are compared.
  double in_flight = 0;         ///< The mean number of requests in flight at a latency point.
};

struct Assessment {
  TargetResult result;  ///< All but its verdict and score.
  Evidence evidence;    ///< From pairs of both roles, at the question's speedup.
  double ceiling = 0;
};

/// Nothing when the target's windows saw too few visits for any figure.
std::optional<Assessment> assess(const Target& target, const PairList& pairs, std::span<const Pair> checks,
                                 double phase_share, const Question& question);

}  // namespace causal::experiments
