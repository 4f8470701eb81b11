#pragma once

#include <map>
#include <set>

#include "wallclock/sampler/wall_sampler.h"

namespace causal::wallclock {

/// Finds the threads and child processes that no runtime announces, and has the sampler watch them from outside.
class ProcessFollower {
 public:
  enum class Start : std::uint8_t {
    kAttached,      ///< What exists already is watched from now on.
    kLaunched,      ///< A thread gets until the next scan to announce itself.
    kLaunchedBare,  ///< With no runtime, so that none will.
  };

  ProcessFollower(Profile& profile, WallSampler& sampler, int pid, Start start);

  /// Cheap enough for every round.
  void scan();
  [[nodiscard]] bool has_processes() const { return !processes_.empty(); }

 private:
  void scan_threads(bool are_new);
  void list_threads(int pid, bool are_new);
  void adopt_children(const MeteredThread& parent);

  Profile& profile_;
  WallSampler& sampler_;
  Start start_;
  std::set<int> processes_;
  std::map<int, Nanoseconds> unannounced_;
  Nanoseconds scanned_at_;
  std::size_t next_parent_ = 0;
};

}  // namespace causal::wallclock
