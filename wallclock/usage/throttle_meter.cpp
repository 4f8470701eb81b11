#include "wallclock/usage/throttle_meter.h"

#include <algorithm>
#include <utility>

#include "libcausal/process/proc_file.h"
#include "offcpu/usage_ledger.h"

namespace causal::wallclock {

std::vector<std::string> quota_files(std::string_view cgroups, const std::string& mount_point) {
  std::vector<std::string> files;
  while (!cgroups.empty()) {
    // ID:CONTROLLERS:PATH, with no controllers in version 2.
    std::string_view line = take_field(cgroups, '\n');
    line.remove_prefix(line.find(':') + 1);
    const std::string controllers(line.substr(0, line.find(':')));
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    std::string_view group = line.substr(line.find(':') + 1);
    if (!group.starts_with('/')) continue;
    const std::string root = controllers.empty() ? mount_point : (mount_point + "/").append(controllers);
    // A container sees its own group at the root, whatever the path says.
    for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
      files.push_back(root + std::string(group) + "/cpu.stat");
    }
    files.push_back(root + "/cpu.stat");
  }
  return files;
}

ThrottleMeter::ThrottleMeter(int pid, Nanoseconds now, std::string mount_point)
    : pid_(pid), mount_point_(std::move(mount_point)), cores_(process::allowed_cores(pid)), time_(now) {
  take_throttled();
}

void ThrottleMeter::apportion(std::span<Usage> usage, Nanoseconds now) {
  if (usage.empty()) return;
  Usage total;
  for (const Usage& interval : usage) total += interval;
  const double share = offcpu::throttled_share(total, take_throttled(), now - std::exchange(time_, now), cores_);
  for (Usage& interval : usage) interval.throttled = from_seconds(to_seconds(interval.runqueue) * share);
}

/// Since the last call. At any time, a group may be given a quota, and the process be moved to another group.
Nanoseconds ThrottleMeter::take_throttled() {
  std::map<std::string, Nanoseconds> totals;
  for (const std::string& file :
       quota_files(process::read_whole(process::process_folder(pid_) + "cgroup"), mount_point_)) {
    totals[file] = {};
  }
  // Its children may outlive it.
  if (totals.empty()) totals = throttled_;
  Nanoseconds growth{};
  for (auto& [file, total] : totals) {
    const std::string text = process::read_whole(file);
    total = std::chrono::microseconds(process::keyed_number(text, "throttled_usec")) +
            Nanoseconds(process::keyed_number(text, "throttled_time"));
    if (const auto before = throttled_.find(file); before != throttled_.end()) {
      growth += std::max(total - before->second, Nanoseconds{});
    }
  }
  throttled_ = std::move(totals);
  return growth;
}

}  // namespace causal::wallclock
