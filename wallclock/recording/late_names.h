#pragma once

#include "libcausal/profile/digest.h"
#include "libcausal/symbols/scope.h"

namespace causal::wallclock {

/// Writes the file anew if a map that the program left at its exit names frames in it. On failure it stays as it is.
void store_late_names(StoredProfile& stored, const symbols::Scope& scope);

}  // namespace causal::wallclock
