// A writer takes a recording's events away as it goes, and the path can only be found at the end. Pure.
#pragma once

#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::offcpu {

/// Keeps what the critical path needs, in bounded memory: ever fewer of the CPU samples, and nothing of a run that has
/// too many wakes.
class PathKeeper {
 public:
  /// Call before the events are taken away.
  void add(const Profile& profile);
  /// Sets `profile.critical`, and adds to its stacks. It must have the tables of the profiles that were added.
  void put_path_in(Profile& profile);

 private:
  [[nodiscard]] bool is_chosen(const Sample& sample) const;

  std::vector<Wake> wakes_;
  std::vector<Usage> usage_;
  std::vector<Sample> untraced_;
  std::vector<Sample> on_cpu_;
  std::uint64_t one_in_ = 1;
  bool has_given_up_ = false;
};

}  // namespace causal::offcpu
