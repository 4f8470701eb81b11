#pragma once

#include <ostream>

#include "libcausal/profile/profile.h"
#include "report/text/text_layout.h"

namespace causal::report {

/// The last stack of each thread, innermost frame first, and then any deadlock.
void write_stack_listing(std::ostream& out, const Profile& profile, const TextStyle& style);

}  // namespace causal::report
