#include "experiments/estimate/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace causal::experiments {
namespace {

using StudentT =
    boost::math::students_t_distribution<double,
                                         boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double gain_of_log_ratio(double log_ratio) {
  // Keeps a hopelessly wide interval finite.
  constexpr double kLargestLogRatio = 4.6;
  return 0.0 - 100 * std::expm1(std::min(log_ratio, kLargestLogRatio));
}

}  // namespace

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double t_margin(double degrees_of_freedom) { return quantile(StudentT(degrees_of_freedom), 0.975); }

double t_p_value(double value, double error, double degrees_of_freedom) {
  constexpr double kRounding = 1e-9;
  const double t = std::abs(value) / std::max(error, kRounding);
  return std::isfinite(t) ? 2 * cdf(StudentT(degrees_of_freedom), -t) : 1;
}

Estimate t_estimate(double gain, double error, double degrees_of_freedom) {
  const double margin = t_margin(degrees_of_freedom) * error;
  return {.gain = gain,
          .interval = Interval{gain - margin, std::min(gain + margin, 100.0)},
          .error = error,
          .p_value = t_p_value(gain, error, degrees_of_freedom)};
}

Estimate log_ratio_estimate(double log_ratio, double error, double degrees_of_freedom) {
  const double gain = gain_of_log_ratio(log_ratio);
  if (degrees_of_freedom < 1) return {.gain = gain};
  const double margin = t_margin(degrees_of_freedom) * error;
  return {.gain = gain,
          .interval = Interval{gain_of_log_ratio(log_ratio + margin), gain_of_log_ratio(log_ratio - margin)},
          .error = (100 - gain) * error,
          .p_value = t_p_value(log_ratio, error, degrees_of_freedom)};
}

Estimate scaled(Estimate estimate, double factor) {
  estimate.gain *= factor;
  estimate.error *= factor;
  if (estimate.interval) estimate.interval = {estimate.interval->low * factor, estimate.interval->high * factor};
  return estimate;
}

double discovery_threshold(std::vector<double> p_values, double rate) {
  std::ranges::sort(p_values);
  for (std::size_t rank = p_values.size(); rank > 0; --rank) {
    const double allowed = rate * static_cast<double>(rank) / static_cast<double>(p_values.size());
    if (p_values[rank - 1] <= allowed) return p_values[rank - 1];
  }
  return -1;
}

}  // namespace causal::experiments
