#include "wallclock/throttle_meter.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "offcpu/usage_ledger.h"
#include "wallclock/proc_file.h"

namespace causal {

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

int allowed_cores(int pid) {
  cpu_set_t cores;
  return sched_getaffinity(pid, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

ThrottleMeter::ThrottleMeter(int pid, Nanoseconds now)
    : files_(quota_files(read_whole(process_folder(pid) + "cgroup"))), cores_(allowed_cores(pid)), time_(now) {
  // Periods are counted only where a quota is set.
  std::erase_if(files_, [](const std::string& file) { return keyed_number(read_whole(file), "nr_periods") == 0; });
  throttled_ = read();
}

void ThrottleMeter::apportion(std::span<Usage> usage, Nanoseconds now) {
  if (files_.empty() || usage.empty()) return;
  const Nanoseconds throttled = read();
  Usage total;
  for (const Usage& stretch : usage) total += stretch;
  const double share = throttled_share(total, throttled - throttled_, now - time_, cores_);
  for (Usage& stretch : usage) stretch.throttled = from_seconds(to_seconds(stretch.runqueue) * share);
  throttled_ = throttled;
  time_ = now;
}

Nanoseconds ThrottleMeter::read() const {
  Nanoseconds total{};
  for (const std::string& file : files_) {
    const std::string text = read_whole(file);
    total += std::chrono::microseconds(keyed_number(text, "throttled_usec")) +
             Nanoseconds(keyed_number(text, "throttled_time"));
  }
  return total;
}

}  // namespace causal
