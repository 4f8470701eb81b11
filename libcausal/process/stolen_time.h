#pragma once

#include <cstdint>
#include <string_view>

namespace causal::process {

/// The time for which the machine's cores have had work to do, in hundredths of a second since it started.
struct CoreTime {
  std::uint64_t served = 0;
  std::uint64_t stolen = 0;  ///< A hypervisor ran something else.
};

CoreTime parse_core_time(std::string_view proc_stat);
CoreTime read_core_time();

/// The stolen share of the time between two readings. 0 if that is too short to tell.
double stolen_share(CoreTime before, CoreTime after);

}  // namespace causal::process
