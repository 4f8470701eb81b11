#include "report/findings/verification.h"

#include <cmath>

namespace causal::report {

std::string_view change_name(const Comparison& comparison) {
  return !comparison.is_change() ? "no change" : comparison.estimate.gain > 0 ? "faster" : "slower";
}

std::optional<bool> prediction_holds(const PredictionCheck& check, const Estimate& real) {
  if (!check.prediction || !check.prediction->estimate.interval || !real.interval) return std::nullopt;
  const Interval& predicted = *check.prediction->estimate.interval;
  const double margin = std::hypot(predicted.high - predicted.low, real.interval->high - real.interval->low) / 2;
  return std::abs(check.prediction->estimate.gain - real.gain) <= margin + 1;
}

}  // namespace causal::report
