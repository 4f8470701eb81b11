#include "checkup/machine.h"

#include <gnu/libc-version.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <sstream>

#include "libcausal/base/figures.h"
#include "libcausal/languages/kernel/kernel_frames.h"
#include "libcausal/process/perf_event.h"
#include "libcausal/process/preload_folder.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/process_memory.h"
#include "libcausal/program/breakpoint_counter.h"
#include "wallclock/usage/throttle_meter.h"

namespace causal::checkup {
namespace {

bool can_open_event(std::uint32_t type, std::uint64_t config) {
  perf_event_attr attributes{};
  attributes.type = type;
  attributes.config = config;
  attributes.exclude_kernel = 1;
  return process::PerfEvent(attributes, 0).is_open();
}

std::optional<double> quota_in_cores() {
  std::optional<double> least;
  for (const std::filesystem::path file : wallclock::quota_files(process::read_whole("/proc/self/cgroup"))) {
    // Version 2 has the quota and its period in one file, and version 1 in two. No limit is `max` or -1.
    std::string text;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
      text += process::read_whole(file.parent_path() / name);
    double quota = 0;
    double period = 0;
    if (!(std::istringstream(text) >> quota >> period) || quota <= 0 || period <= 0) continue;
    least = std::min(least.value_or(quota / period), quota / period);
  }
  return least;
}

report::Finding good_or_limited(bool is_good, const char* subject, const std::string& good,
                                const std::string& limited) {
  return {is_good ? report::Finding::Level::kGood : report::Finding::Level::kLimited, subject,
          is_good ? good : limited};
}

report::Finding judge_runtime(const MachineFacts& facts) {
  if (!facts.has_runtime) {
    return {report::Finding::Level::kBlocked, "runtime", "cannot read " + facts.runtime + ".\n  Install causal again."};
  }
  if (strverscmp(facts.glibc.c_str(), "2.35") < 0) {
    return {report::Finding::Level::kBlocked, "runtime",
            "it needs glibc 2.35 or later, and this is " + facts.glibc + "."};
  }
  return {report::Finding::Level::kGood, "runtime", facts.runtime + ", on glibc " + facts.glibc + "."};
}

report::Finding judge_perf(const MachineFacts& facts) {
  const std::string cause =
      facts.perf_paranoia > 2
          ? "Set kernel.perf_event_paranoid to 2; it is " + std::to_string(facts.perf_paranoia)
          : "A seccomp filter or the kernel denies perf_event_open; in Docker, add --cap-add PERFMON";
  return good_or_limited(facts.has_perf, "perf events",
                         facts.has_counters ? "allowed, with hardware counters." : "allowed; no hardware counters.",
                         "not allowed, so recordings get fewer samples.\n  " + cause + ".");
}

report::Finding judge_attaching(const MachineFacts& facts) {
  if (!facts.can_read_memory) {
    return {report::Finding::Level::kLimited, "attaching",
            "process_vm_readv is denied, so waits have no stacks and --pid cannot work.\n"
            "  In Docker, add --cap-add SYS_PTRACE."};
  }
  return good_or_limited(facts.ptrace_scope == 0, "attaching", "--pid can read your own processes.",
                         "kernel.yama.ptrace_scope is " + std::to_string(facts.ptrace_scope) +
                             ", so --pid needs CAP_SYS_PTRACE.\n  Set it to 0, or launch the program under causal.");
}

}  // namespace

MachineFacts examine_machine(const process::LaunchOptions& launch) {
  MachineFacts facts;
  facts.runtime = launch.runtime.empty() ? process::installed_runtime().string() : launch.runtime;
  facts.has_runtime = access(facts.runtime.c_str(), R_OK) == 0;
  facts.cores = process::allowed_cores(getpid());
  facts.quota = quota_in_cores();
  facts.has_perf = can_open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  facts.perf_paranoia = process::leading_number<int>(process::read_whole("/proc/sys/kernel/perf_event_paranoid"));
  facts.has_counters = can_open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
  facts.has_kernel_frames = languages::kernel::are_frames_available();
  facts.breakpoint_cost = program::BreakpointCounter::measure_cost();
  int copy = 0;
  facts.can_read_memory = process::read_object(getpid(), reinterpret_cast<std::uint64_t>(&facts.cores), copy);
  facts.ptrace_scope = process::leading_number<int>(process::read_whole("/proc/sys/kernel/yama/ptrace_scope"));
  facts.glibc = gnu_get_libc_version();
  return facts;
}

std::vector<report::Finding> judge_machine(const MachineFacts& facts) {
  const std::string cores = figures::counted(facts.cores, "core");
  const double quota = facts.quota.value_or(facts.cores);
  return {
      judge_runtime(facts),
      good_or_limited(quota >= facts.cores, "processors", cores + ", with no cgroup quota below that.",
                      cores + ", but a cgroup quota of " + figures::fixed(quota) +
                          ". Gains are unreliable while it throttles the program.\n"
                          "  Limit the cores instead: taskset, or Docker's --cpuset-cpus."),
      judge_perf(facts),
      good_or_limited(facts.has_kernel_frames, "kernel frames", "CPU stacks go on into the kernel.",
                      "not available, so CPU stacks end at the system call.\n"
                      "  They take root, or kernel.perf_event_paranoid of 1 and kernel.kptr_restrict of 0."),
      good_or_limited(
          facts.breakpoint_cost > Nanoseconds{}, "hardware breakpoints",
          "--progress FILE:LINE costs " + figures::duration(to_seconds(facts.breakpoint_cost)) + " a visit.",
          "not available, so --progress FILE:LINE cannot be counted.\n"
          "  Name a function, or add CAUSAL_PROGRESS."),
      judge_attaching(facts),
  };
}

}  // namespace causal::checkup
