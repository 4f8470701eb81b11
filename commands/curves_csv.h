#pragma once

#include <ostream>

#include "experiments/estimate/analysis.h"

namespace causal {

/// A row for each measured point of each curve, best target first.
void write_curves_csv(const Analysis& analysis, std::ostream& out);

}  // namespace causal
