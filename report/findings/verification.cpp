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
  const bool agree = std::abs(check.prediction->estimate.gain - real.gain) <= margin + 1;
  // Margins that would also cover half of the gain, and more than a few points, confirm nothing.
  constexpr double kTellingMargin = 5;
  if (agree && margin > std::max(kTellingMargin, std::abs(check.prediction->estimate.gain) / 2)) return std::nullopt;
  return agree;
}

}  // namespace causal::report
