#pragma once

#include <vector>

#include "experiments/estimate/target_result.h"

namespace causal {

/// The speedup nearest the usual one, the larger of two as near. Zero only if there is no other.
int reference_speedup(const std::vector<int>& speedups);

/// Gives each target its verdict and score, and files it in the point's list for its kind, best first.
void rank_targets(std::vector<Assessment> assessments, PointResult& point);

}  // namespace causal
