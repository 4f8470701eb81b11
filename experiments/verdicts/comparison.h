// A real change, measured by running the old and the new program in turns.
#pragma once

#include <optional>
#include <vector>

#include "experiments/verdicts/analysis.h"

namespace causal::experiments {

/// One cost, such as seconds a run, from two runs side by side.
struct PairedCost {
  double before = 0;
  double after = 0;
};

struct Comparison {
  double before = 0;  ///< Geometric means.
  double after = 0;
  Estimate estimate;

  [[nodiscard]] bool is_change() const { return estimate.interval && estimate.p_value < kSignificance; }
};

/// A paired t test on logarithms. Nothing unless every cost is above zero.
std::optional<Comparison> compare_costs(const std::vector<PairedCost>& costs);

/// The same on the costs themselves, for one that may fall to nothing. Nothing unless it was above zero before.
std::optional<Comparison> compare_amounts(const std::vector<PairedCost>& costs);

struct Prediction {
  Estimate estimate;
  bool extrapolated = false;  ///< No experiment was near this speedup.
};

/// The gain that the target's curve gives for a speedup, with an interval that allows for the speedup's own.
std::optional<Prediction> predict_gain(const TargetResult& target, const Estimate& speedup);

}  // namespace causal::experiments
