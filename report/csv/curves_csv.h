#pragma once

#include <ostream>

#include "report/findings/gains.h"

namespace causal::report {

/// A row for each measured point of each curve, best target first.
void write_curves_csv(const Analysis& analysis, std::ostream& out);

}  // namespace causal::report
