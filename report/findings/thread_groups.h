#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::report {

/// For each thread, its label, but the same one for processes whose titles differ only in numbers or in a status at
/// their ends: `postgres: ann shop 10.0.0.*(*)`.
std::vector<std::string> thread_groups(const Profile& profile);

}  // namespace causal::report
