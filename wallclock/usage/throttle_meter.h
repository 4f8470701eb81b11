#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/samples.h"

namespace causal::wallclock {

/// Finds how much of the time spent waiting for a core was the doing of a cgroup's CPU quota.
class ThrottleMeter {
 public:
  ThrottleMeter(int pid, Nanoseconds now);

  /// Sets `throttled` in the usage that was taken since the last call.
  void apportion(std::span<Usage> usage, Nanoseconds now);

 private:
  [[nodiscard]] Nanoseconds read() const;

  std::vector<std::string> files_;
  int cores_;
  Nanoseconds time_;
  Nanoseconds throttled_;
};

/// The cpu.stat files that may limit a process with this /proc/PID/cgroup: its own group's and those above it.
std::vector<std::string> quota_files(std::string_view cgroups);

}  // namespace causal::wallclock
