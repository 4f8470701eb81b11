// The names of targets that are classes.
#pragma once

#include <fnmatch.h>

#include <string>

#include "libcausal/profile/experiments.h"

namespace causal::inline profile {

inline constexpr std::string_view kWaitClass = "waits:";
inline constexpr std::string_view kDiskWaits = "waits:disk";
inline constexpr std::string_view kThreadClass = "thread:";
inline constexpr std::string_view kProcessClass = "process:";
inline constexpr std::string_view kLockClass = "lock:";

inline bool is_process_class(std::string_view name) { return name.starts_with(kProcessClass); }

/// Unlike `process:cc1 *`, which is all that a program does.
inline bool is_one_step(const Target& target) {
  return target.kind == TargetKind::kClass && is_process_class(target.name) && !target.name.ends_with(" *");
}

inline bool matches_thread(const std::string& glob, const std::string& name) {
  return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

}  // namespace causal::inline profile
