// Gain against speedup: a line through the origin that may bend once.
#pragma once

#include <optional>
#include <vector>

#include "experiments/estimate/estimate.h"

namespace causal::experiments {

struct CurvePoint {
  int speedup = 0;
  Estimate estimate;
};

struct Knee {
  int speedup = 0;  ///< Where something else becomes the bottleneck.
  Estimate estimate;
  double slope_after = 0;
};

struct Fit {
  double slope = 0;  ///< Points of gain for each point of speedup, up to the knee.
  Interval slope_interval;
  std::optional<Knee> knee;
  CurvePoint greatest;           ///< The highest fitted gain that is surely above zero; else the origin.
  std::vector<CurvePoint> band;  ///< At every percent from 0 to the largest speedup tried, so indexed by speedup.
};

struct Observation {
  int speedup = 0;
  double gain = 0;
  double weight = 1;
};

/// Nothing without a few observations at two or more speedups above zero.
/// `full_slope`, if known, is the slope that the target would have wholly on the critical path: its share of time.
std::optional<Fit> fit_curve(const std::vector<Observation>& observations, std::optional<double> full_slope = {});

}  // namespace causal::experiments
