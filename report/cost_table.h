#pragma once

#include "libcausal/profile/view.h"
#include "report/time_summary.h"

namespace causal {

/// Self and total cost by function, and the dearest call paths, in `View::kCpu` or `View::kAlloc`.
CostTable tabulate_costs(const Profile& profile, View view, std::size_t rows);

}  // namespace causal
