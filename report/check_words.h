// The self-check, in words.
#pragma once

#include <string>

#include "experiments/estimate/analysis.h"

namespace causal {

/// Why the check failed, and what to do about it.
std::string why_unreliable(const SelfCheck& check);

/// One sentence on how the point's gains fared, or nothing if none was checked.
std::string describe_checks(const PointResult& point);

}  // namespace causal
