#pragma once

#include <map>
#include <optional>
#include <vector>

#include "wallclock/usage/thread_meter.h"
#include "wallclock/usage/throttle_meter.h"

namespace causal::wallclock {

/// Turns the counters of launched threads into `Usage`, with no stacks. Times are since the run began.
///
///   for (each live thread) meter.update(...);  // a few times a second
///   meter.publish(now, profile.usage);
class UsageMeter {
 public:
  struct Subject {
    int pid = 0;
    int tid = 0;
    ThreadId id = 0;
    Nanoseconds started{};
    bool is_new = true;  ///< Otherwise what it used before `started` is left out.
  };

  /// A thread that no `update` has named since the last `publish` is taken to have ended.
  void update(const Subject& thread, Nanoseconds now, offcpu::InsertedDelay delay);
  /// For a thread that sent its last totals, whether or not `update` ever named it.
  void end(const Subject& thread, Nanoseconds time, const protocol::ThreadEnd& totals);
  void publish(Nanoseconds now, std::vector<Usage>& usage);

 private:
  struct Entry {
    explicit Entry(const Subject& thread)
        : meter({thread.pid, thread.tid, thread.started, thread.is_new}), taken(thread.started) {}

    ThreadMeter meter;
    ThreadId id = 0;
    offcpu::InsertedDelay delay;
    Nanoseconds taken;
    Nanoseconds seen{};
    bool updated = false;
  };

  Entry& entry(const Subject& thread);
  void add(Entry& entry, Usage usage);

  std::map<int, Entry> entries_;
  std::vector<Usage> taken_;
  std::optional<ThrottleMeter> throttle_;
};

}  // namespace causal::wallclock
