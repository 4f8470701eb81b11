#pragma once

#include <string>

#include "libcausal/profile/profile.h"

namespace causal {

/// The findings for programs, on one line. docs/reading-a-report.md lists the fields.
std::string json_report(const Profile& profile);

}  // namespace causal
