// How other tools' files tell the kernel's frames.
#pragma once

#include <string_view>

#include "libcausal/profile/profile.h"

namespace causal::formats {

/// Ends a name in folded stacks, by the convention of FlameGraph's scripts.
inline constexpr std::string_view kKernelMark = "_[k]";

/// Whether perf gives that name to the kernel's image or to one of its loadable modules.
bool is_kernel_module(std::string_view file_name);

bool has_kernel_marks(const Profile& profile);

/// Prepares a profile of our own for export. An import keeps its names as they came.
void mark_kernel_frames(Profile& profile);

}  // namespace causal::formats
