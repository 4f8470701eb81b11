#include "libcausal/process/stolen_time.h"

#include "libcausal/process/proc_file.h"

namespace causal::process {

CoreTime parse_core_time(std::string_view proc_stat) {
  enum Column { kUser, kNice, kSystem, kIdle, kIoWait, kInterrupts, kSoftInterrupts, kSteal };
  std::string_view line = take_field(proc_stat, '\n');
  take_token(line);
  CoreTime time;
  for (int column = kUser; column <= kSteal; ++column) {
    const std::uint64_t hundredths = leading_number(take_token(line));
    if (column != kIdle && column != kIoWait) (column == kSteal ? time.stolen : time.served) += hundredths;
  }
  return time;
}

CoreTime read_core_time() { return parse_core_time(read_whole("/proc/stat")); }

double stolen_share(CoreTime before, CoreTime after) {
  constexpr double kShortestSpan = 100;
  if (after.served < before.served || after.stolen < before.stolen) return 0;
  const auto stolen = static_cast<double>(after.stolen - before.stolen);
  const double wanted = stolen + static_cast<double>(after.served - before.served);
  return wanted < kShortestSpan ? 0 : stolen / wanted;
}

}  // namespace causal::process
