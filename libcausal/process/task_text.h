// The files of /proc/PID/task/TID, parsed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "libcausal/base/units.h"

namespace causal::process {

/// `schedstat`. While it stays the same, the thread has not been on a core.
struct Schedule {
  Nanoseconds cpu{};
  Nanoseconds runqueue{};
  std::uint64_t turns = 0;  ///< How often it was given a core.

  friend bool operator==(const Schedule&, const Schedule&) = default;
};

/// `stat`.
struct TaskStat {
  std::string name;
  char state = 0;
  int parent = 0;
  std::uint64_t flags = 0;
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t user_ticks = 0;
  std::uint64_t kernel_ticks = 0;

  [[nodiscard]] bool has_ended() const { return state == 'Z' || state == 'X'; }
  /// A thread that the kernel keeps in the process for its io_uring, and that runs none of its code.
  [[nodiscard]] bool is_ring_worker() const;
  [[nodiscard]] Nanoseconds cpu() const { return tick() * static_cast<std::int64_t>(user_ticks + kernel_ticks); }
  static Nanoseconds tick();
};

std::optional<Schedule> parse_schedule(std::string_view text);
std::optional<TaskStat> parse_stat(std::string_view text);
/// From `status`: how often the thread has left a core.
std::uint64_t count_switches(std::string_view text);

}  // namespace causal::process
