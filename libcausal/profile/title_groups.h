#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// `labels` has one for each thread. Processes whose titles differ only in numbers, or in a status at their ends, get
/// the same one: `postgres: ann shop 10.0.0.*(*)`.
std::vector<std::string> group_titles(const Profile& profile, std::vector<std::string> labels);

}  // namespace causal::inline profile
