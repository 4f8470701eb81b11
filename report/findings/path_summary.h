#pragma once

#include <span>

#include "report/findings/time_summary.h"

namespace causal::report {

/// Stands for the functions of a process that have next to none of the path.
inline constexpr const char* kOtherFunctions = "[other functions]";

/// From `profile.critical`.
CriticalPath summarize_path(const Profile& profile, std::span<const ThreadTime> threads);

/// The steps that are worth naming: at most `count` of the longest, in the path's order.
std::vector<PathStep> chief_steps(const CriticalPath& path, std::size_t count);

}  // namespace causal::report
