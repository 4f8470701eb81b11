#pragma once

#include <optional>

#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// A warning if the program's own pace at this point changed much between the run's first third and its last.
std::optional<Warning> baseline_drift(const Profile& profile, PointId point);

}  // namespace causal::experiments
