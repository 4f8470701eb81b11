// The names of targets that are classes.
#pragma once

#include <fnmatch.h>

#include <string>

namespace causal::inline profile {

inline constexpr std::string_view kWaitClass = "waits:";
inline constexpr std::string_view kDiskWaits = "waits:disk";
inline constexpr std::string_view kThreadClass = "thread:";
inline constexpr std::string_view kProcessClass = "process:";
inline constexpr std::string_view kLockClass = "lock:";

inline bool matches_thread(const std::string& glob, const std::string& name) {
  return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

}  // namespace causal::inline profile
