#include "libcausal/process/schedule_file.h"

#include <algorithm>
#include <utility>

#include "libcausal/base/clock.h"

namespace causal::process {
namespace {

/// A kernel that has the file but keeps no count shows zeros.
bool has_schedstat() {
  static const bool has = parse_schedule(read_whole("/proc/self/schedstat")).value_or(Schedule{}).turns > 0;
  return has;
}

}  // namespace

ScheduleFile::ScheduleFile(const std::string& task_folder)
    : file_(task_folder + (has_schedstat() ? "schedstat" : "stat")),
      status_path_(has_schedstat() ? "" : task_folder + "status") {}

std::optional<Schedule> ScheduleFile::read() {
  char buffer[96];
  return has_schedstat() ? parse_schedule(file_.read(buffer)) : estimate();
}

std::optional<Schedule> ScheduleFile::estimate() {
  // A reading says little of what is further away than this.
  constexpr Nanoseconds kReach = std::chrono::milliseconds(125);
  char buffer[1024];
  const std::optional<TaskStat> stat = parse_stat(file_.read(buffer));
  if (!stat) return std::nullopt;
  const bool is_runnable = stat->state == 'R';
  const Nanoseconds now = monotonic_now();
  if (read_at_ != Nanoseconds{}) {
    uncounted_ += std::min((now - read_at_) / 2, kReach) * (int{was_runnable_} + int{is_runnable});
    uncounted_ -= stat->cpu() - last_.cpu;
  }
  read_at_ = now;
  was_runnable_ = is_runnable;
  last_.cpu = stat->cpu();
  last_.turns = count_switches(read_whole(status_path_)) + (is_runnable ? 1 : 0);
  // CPU time lags by up to one step of each of its two parts.
  const Nanoseconds queued = std::max(uncounted_ - 2 * TaskStat::tick(), Nanoseconds{});
  if (is_runnable) {
    last_.runqueue += queued;
    uncounted_ -= queued;
  }
  return last_;
}

}  // namespace causal::process
