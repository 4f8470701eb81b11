#pragma once

#include "libcausal/profile/profile.h"

namespace causal::wallclock {

/// The CPU time that a process's clock has counted, and none of its threads' totals: that of threads which began and
/// ended between two scans, and what threads used on their way out.
class UnseenThreads {
 public:
  /// Unless the process `is_new`, what it has used so far is left out.
  UnseenThreads(Profile& profile, int pid, bool is_new);

  /// The clock goes with the process, so read it whenever threads may have ended.
  void read_clock();
  /// One that some process took itself, as it ended.
  void note_clock(int pid, Nanoseconds reading);
  /// Takes note of the profile's usage from that index on.
  void count_seen(std::size_t first_usage);
  /// Adds an entry for the difference, if it is notable.
  void finish(Nanoseconds now);

 private:
  Profile& profile_;
  int pid_;
  Nanoseconds at_start_;
  Nanoseconds total_{};
  Nanoseconds seen_{};
};

}  // namespace causal::wallclock
