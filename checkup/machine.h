#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/process/launch_options.h"
#include "report/findings/diagnosis.h"

namespace causal::checkup {

struct MachineFacts {
  std::string runtime;
  bool has_runtime = false;
  int cores = 0;
  std::optional<double> quota;  ///< In cores.
  bool has_perf = false;
  int perf_paranoia = 0;
  bool has_counters = false;
  bool has_kernel_frames = false;
  Nanoseconds breakpoint_cost{};  ///< Zero where there are none.
  bool can_read_memory = false;
  int ptrace_scope = 0;
  std::string glibc;
};

MachineFacts examine_machine(const process::LaunchOptions& launch);
std::vector<report::Finding> judge_machine(const MachineFacts& facts);

}  // namespace causal::checkup
