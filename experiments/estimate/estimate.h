#pragma once

#include <cstddef>
#include <optional>

namespace causal::experiments {

/// The p-value below which a 95% interval leaves out zero.
inline constexpr double kSignificance = 0.05;

/// A 95% confidence interval.
struct Interval {
  double low = 0;
  double high = 0;
};

/// A gain: the percentage by which time per unit of progress, or latency, falls.
struct Estimate {
  double gain = 0;
  std::optional<Interval> interval;  ///< Absent when there is too little data for one.
  double error = 0;                  ///< The standard error, where there is an interval.
  double p_value = 1;                ///< Two-sided, against a gain of zero.
  std::size_t pairs = 0;
};

/// The percentage by which throughput rises with a gain: 100 for a gain of 50.
constexpr double throughput_change(double gain) {
  constexpr double kGreatestGain = 99.9;
  return 100 * gain / (100 - (gain < kGreatestGain ? gain : kGreatestGain));
}

/// The speedup at which targets are compared, unless the user chose others.
inline constexpr int kUsualSpeedup = 50;

}  // namespace causal::experiments
