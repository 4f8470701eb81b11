// Textbook statistics that the estimates share.
#pragma once

#include <vector>

#include "experiments/estimate/estimate.h"

namespace causal::experiments {

/// The standard deviation of a normal distribution over its median absolute deviation.
inline constexpr double kDeviationsPerMad = 1.4826;

/// Zero for no values.
double median(std::vector<double> values);

/// The half-width of a 95% Student t interval, in standard errors.
double t_margin(double degrees_of_freedom);

/// Two-sided, against a true value of zero.
double t_p_value(double value, double error, double degrees_of_freedom);

/// A gain with a symmetric Student t interval.
Estimate t_estimate(double gain, double error, double degrees_of_freedom);

/// The gain whose cost ratio, new over old, has this logarithm, with an interval that is symmetric in the logarithm.
Estimate log_ratio_estimate(double log_ratio, double error, double degrees_of_freedom);

/// The estimate for a whole run, of which it covers the share `factor`.
Estimate scaled(Estimate estimate, double factor);

/// The largest p-value that is a finding at this false discovery rate, by Benjamini and Hochberg; negative for none.
double discovery_threshold(std::vector<double> p_values, double rate);

}  // namespace causal::experiments
