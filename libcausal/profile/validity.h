#pragma once

#include <optional>
#include <string>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// The first id that names no entry, or number that is out of range. Code may index a profile without one freely.
std::optional<std::string> find_defect(const Profile& profile);

}  // namespace causal::profile
