#pragma once

#include "libcausal/profile/view.h"
#include "report/findings/time_summary.h"

namespace causal::report {

/// Self and total cost by function, and the dearest call paths, in `View::kCpu` or `View::kAlloc`.
CostTable tabulate_costs(const Profile& profile, View view, std::size_t rows);

}  // namespace causal::report
