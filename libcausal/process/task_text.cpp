#include "libcausal/process/task_text.h"

#include "libcausal/process/proc_file.h"

namespace causal::process {

std::optional<Schedule> parse_schedule(std::string_view text) {
  if (text.empty()) return std::nullopt;
  return Schedule{.cpu = Nanoseconds(leading_number<std::int64_t>(take_token(text))),
                  .runqueue = Nanoseconds(leading_number<std::int64_t>(take_token(text))),
                  .turns = leading_number(take_token(text))};
}

std::optional<TaskStat> parse_stat(std::string_view text) {
  // The name may hold blanks and parentheses.
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;
  TaskStat stat{.name = std::string(text.substr(open + 1, close - open - 1))};
  text.remove_prefix(close + 1);

  // Numbered as in proc(5).
  enum Field {
    kState = 3,
    kParent = 4,
    kFlags = 9,
    kMinorFaults = 10,
    kMajorFaults = 12,
    kUserTicks = 14,
    kKernelTicks = 15
  };
  std::string_view fields[kKernelTicks + 1];
  for (int field = kState; field <= kKernelTicks; ++field) fields[field] = take_token(text);
  if (fields[kKernelTicks].empty()) return std::nullopt;
  stat.state = fields[kState].front();
  stat.parent = leading_number<int>(fields[kParent]);
  stat.flags = leading_number(fields[kFlags]);
  stat.minor_faults = leading_number(fields[kMinorFaults]);
  stat.major_faults = leading_number(fields[kMajorFaults]);
  stat.user_ticks = leading_number(fields[kUserTicks]);
  stat.kernel_ticks = leading_number(fields[kKernelTicks]);
  return stat;
}

std::uint64_t count_switches(std::string_view text) {
  // The lines are the last of many.
  text.remove_prefix(std::min(text.rfind("\nvoluntary_ctxt_switches:"), text.size()));
  return keyed_number(text, "voluntary_ctxt_switches:") + keyed_number(text, "nonvoluntary_ctxt_switches:");
}

bool TaskStat::is_ring_worker() const {
  constexpr std::uint64_t kIoWorker = 0x10;  // PF_IO_WORKER
  return (flags & kIoWorker) != 0;
}

Nanoseconds TaskStat::tick() { return Nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK); }

}  // namespace causal::process
