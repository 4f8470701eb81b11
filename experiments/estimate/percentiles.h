#pragma once

#include <optional>

#include "experiments/estimate/gain.h"

namespace causal::experiments {

/// The gain in the latency below which `fraction` of the requests fall. Nothing when too few lie beyond it.
std::optional<Estimate> percentile_gain(const PairList& pairs, PointId point, double fraction);

}  // namespace causal::experiments
