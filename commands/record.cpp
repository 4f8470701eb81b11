#include "commands/record.h"

#include <thread>

#include "commands/attached_process.h"
#include "commands/recording.h"
#include "libcausal/process/clock.h"
#include "libcausal/profile/error.h"
#include "wallclock/attach_permission.h"

namespace causal {
namespace {

constexpr int kMaxRate = 10'000;
/// So that an interrupt is heeded soon.
constexpr Nanoseconds kLongestSleep = std::chrono::milliseconds(100);

void check_attach_options(const ProgramOptions& program) {
  if (!program.launch.command.empty()) throw Error("give either --pid or a program to start, not both.");
  const std::pair<bool, const char*> needs_launch[] = {{program.bytes_per_allocation_sample != 0, "--alloc"},
                                                       {!program.progress.empty(), "--progress"},
                                                       {!program.prepare.empty(), "--prepare"},
                                                       {!program.launch.input.empty(), "--input"}};
  for (const auto& [is_given, option] : needs_launch) {
    if (!is_given) continue;
    throw Error(std::string(option) + " cannot be used with --pid: attaching puts no code of ours in the process.\n" +
                "  Start it with `causal record " + option + " ... -- PROGRAM`.");
  }
}

void check_options(const RecordOptions& options) {
  if (options.pid) {
    check_attach_options(options.program);
  } else if (options.program.launch.command.empty()) {
    throw Error("there is nothing to record.\n  Give a program, as in `causal record -- ./server`, or --pid PID.");
  }
  if (options.rate && (*options.rate < 1 || *options.rate > kMaxRate)) {
    throw Error("--rate must be from 1 to " + std::to_string(kMaxRate) + " samples a second.");
  }
  if (options.duration && *options.duration <= Nanoseconds{}) throw Error("--duration must be more than zero.");
  if (options.warmup < Nanoseconds{}) throw Error("--warmup cannot be less than zero.");
  if (options.keep && !options.rotate) throw Error("--keep needs --rotate, such as --rotate 60s.");
  if (options.keep && *options.keep < 1) throw Error("--keep must be at least 1.");
  if (options.rotate && *options.rotate < std::chrono::milliseconds(100))
    throw Error("--rotate must be at least 100ms.");
}

RecordResult record_attached(const RecordOptions& options, int rate, const RunControl& control) {
  const int pid = check_attachable(options.pid.value_or(0));
  Recording recording(options, control);
  for (const Nanoseconds end = monotonic_now() + options.warmup; monotonic_now() < end && !control.interrupted();) {
    std::this_thread::sleep_for(std::min(end - monotonic_now(), kLongestSleep));
  }

  const ProgramOptions& program = options.program;
  AttachedProcess process({pid, rate, program.no_perf, true, {program.include, program.exclude}}, recording.profile());
  recording.begin({});
  control.notice("attached to process " + std::to_string(pid) + (options.duration ? "" : " until it ends or Ctrl-C") +
                 ". Attaching cannot give progress points, allocations, or who ends a wait other than for a lock.");
  const Nanoseconds end = options.duration.value_or(Nanoseconds::max());
  while (process.is_alive() && process.now() < end && !control.interrupted()) {
    if (recording.is_flush_due(process.now())) {
      if (recording.would_end_file(process.now())) process.settle();
      recording.announce_deadlocks(process.publish());
      recording.flush(process.now());
    }
    std::this_thread::sleep_for(std::min({process.sample(), end - process.now(), kLongestSleep}));
  }
  const Nanoseconds elapsed = process.now();
  if (!process.is_alive()) control.notice("process " + std::to_string(pid) + " has ended.");
  process.finish();
  return {0, recording.finish(elapsed)};
}

}  // namespace

RecordResult record(const RecordOptions& options, const RunControl& control) {
  check_options(options);
  const int usual_rate = options.pid ? kAttachedSampleHz : kDefaultSampleHz;
  const int rate = options.rate.value_or(options.rotate ? kAlwaysOnSampleHz : usual_rate);
  return options.pid ? record_attached(options, rate, control) : record_launched(options, rate, control);
}

}  // namespace causal
