#include <thread>

#include "libcausal/base/clock.h"
#include "wallclock/recording/attached_process.h"
#include "wallclock/recording/recording.h"

namespace causal::wallclock {

StoredProfile record_attached(int pid, const RecordingSettings& options, const RunControl& control) {
  // So that an interrupt is heeded soon.
  constexpr Nanoseconds kLongestSleep = std::chrono::milliseconds(100);
  Recording recording(options, control);
  for (const Nanoseconds end = monotonic_now() + options.warmup; monotonic_now() < end && !control.interrupted();) {
    std::this_thread::sleep_for(std::min(end - monotonic_now(), kLongestSleep));
  }

  const program::ProgramOptions& program = options.program;
  AttachedProcess process({pid, program.rate, program.no_perf, {program.include, program.exclude}},
                          recording.profile());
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
  return recording.finish(elapsed, 0);
}

}  // namespace causal::wallclock
