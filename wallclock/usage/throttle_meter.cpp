#include "wallclock/usage/throttle_meter.h"

#include <algorithm>

#include "libcausal/process/proc_file.h"
#include "offcpu/usage_ledger.h"

namespace causal::wallclock {

std::vector<std::string> quota_files(std::string_view cgroups) {
  std::vector<std::string> files;
  while (!cgroups.empty()) {
    // ID:CONTROLLERS:PATH, with no controllers in version 2.
    std::string_view line = take_field(cgroups, '\n');
    line.remove_prefix(line.find(':') + 1);
    const std::string controllers(line.substr(0, line.find(':')));
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    std::string_view group = line.substr(line.find(':') + 1);
    if (!group.starts_with('/')) continue;
    const std::string root = "/sys/fs/cgroup" + (controllers.empty() ? "" : "/" + controllers);
    // A container sees its own group at the root, whatever the path says.
    for (; group.size() > 1; group = group.substr(0, group.rfind('/'))) {
      files.push_back(root + std::string(group) + "/cpu.stat");
    }
    files.push_back(root + "/cpu.stat");
  }
  return files;
}

ThrottleMeter::ThrottleMeter(int pid, Nanoseconds now)
    : files_(quota_files(process::read_whole(process::process_folder(pid) + "cgroup"))),
      cores_(process::allowed_cores(pid)),
      time_(now) {
  // Periods are counted only where a quota is set.
  std::erase_if(files_, [](const std::string& file) {
    return process::keyed_number(process::read_whole(file), "nr_periods") == 0;
  });
  throttled_ = read();
}

void ThrottleMeter::apportion(std::span<Usage> usage, Nanoseconds now) {
  if (files_.empty() || usage.empty()) return;
  const Nanoseconds throttled = read();
  Usage total;
  for (const Usage& interval : usage) total += interval;
  const double share = offcpu::throttled_share(total, throttled - throttled_, now - time_, cores_);
  for (Usage& interval : usage) interval.throttled = from_seconds(to_seconds(interval.runqueue) * share);
  throttled_ = throttled;
  time_ = now;
}

Nanoseconds ThrottleMeter::read() const {
  Nanoseconds total{};
  for (const std::string& file : files_) {
    const std::string text = process::read_whole(file);
    total += std::chrono::microseconds(process::keyed_number(text, "throttled_usec")) +
             Nanoseconds(process::keyed_number(text, "throttled_time"));
  }
  return total;
}

}  // namespace causal::wallclock
