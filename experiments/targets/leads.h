// A whole run for each window leaves no time to screen targets. The critical path of one plain run does that instead.
#pragma once

#include <span>
#include <vector>

#include "experiments/plan/planner.h"
#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// The few targets to try first, in order. Each holds the most of what those before it leave of the path.
/// `work` is all the samples of that run.
std::vector<Lead> choose_leads(const Profile& profile, std::span<const Sample> path, std::span<const Sample> work);

}  // namespace causal::experiments
