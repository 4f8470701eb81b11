#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/samples.h"

namespace causal::wallclock {

constexpr char kCgroupMountPoint[] = "/sys/fs/cgroup";

/// Finds how much of the time spent waiting for a core was the doing of a cgroup's CPU quota.
class ThrottleMeter {
 public:
  ThrottleMeter(int pid, Nanoseconds now, std::string mount_point = kCgroupMountPoint);

  /// Sets `throttled` in the usage that was taken since the last call.
  void apportion(std::span<Usage> usage, Nanoseconds now);

 private:
  Nanoseconds take_throttled();

  int pid_;
  std::string mount_point_;
  std::map<std::string, Nanoseconds> throttled_;  ///< By file.
  int cores_;
  Nanoseconds time_;
};

/// The cpu.stat files that may limit a process with this /proc/PID/cgroup: its own group's and those above it.
std::vector<std::string> quota_files(std::string_view cgroups, const std::string& mount_point = kCgroupMountPoint);

}  // namespace causal::wallclock
