// Gain against speedup, drawn with characters.
#pragma once

#include <string>
#include <vector>

#include "report/findings/gains.h"

namespace causal::report {

/// The fitted curve in eight blocks, on a scale that ends at the gain `top`. Empty without a fit.
std::string sparkline(const TargetResult& result, double top);

/// The lines of a small chart: the measured points, the fitted curve and axes.
std::vector<std::string> plot_curve(const TargetResult& result);

}  // namespace causal::report
