// Pairs restated as the cost of the same work with and without the speedup, so that they can be added up.
#pragma once

#include <vector>

#include "experiments/estimate/gain.h"

namespace causal::experiments {

/// In nanoseconds.
struct MatchedCost {
  double baseline = 0;
  double experiment = 0;
  double explicable = 0;  ///< The most of their difference that the target could have caused.
  double pairs = 0;
};

/// One for each pair, except that a pair with few visits is pooled with those after it.
std::vector<MatchedCost> matched_costs(const PairList& pairs, PointId point, Metric metric);

/// Shares a stall that the target cannot explain equally between the two windows of the pair that it struck.
void share_stalls(std::vector<MatchedCost>& costs);

}  // namespace causal::experiments
