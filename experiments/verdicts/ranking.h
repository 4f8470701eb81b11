#pragma once

#include <vector>

#include "experiments/verdicts/target_result.h"

namespace causal::experiments {

/// Gives each target its verdict and score, and files it in the point's list for its kind, best first.
void rank_targets(std::vector<Assessment> assessments, PointResult& point);

}  // namespace causal::experiments
