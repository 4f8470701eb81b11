#pragma once

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// Adds `other` as if it had run straight after `into`. Throws `Error`, and changes nothing, if their weights are in
/// different units, or if they hold experiments on different builds.
void merge(Profile& into, const Profile& other);

}  // namespace causal::profile
