// Coz runs its baselines at random, and our estimates want one beside each experiment.
#pragma once

#include <vector>

#include "libcausal/profile/experiments.h"

namespace causal::formats {

struct CozExperiment {
  TargetId target = 0;
  int speedup = 0;  ///< Zero for a baseline.
  Window window;    ///< With at least one reading.
};

/// Pairs experiments, which are in time order, first with their own line's baselines and then with nearby ones of other
/// lines. No baseline serves one line twice, so that a line's pairs are independent, as its intervals assume.
/// An experiment with no baseline left for it is dropped.
std::vector<Pair> pair_with_baselines(const std::vector<CozExperiment>& experiments);

}  // namespace causal::formats
