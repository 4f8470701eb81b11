#pragma once

#include <vector>

#include "libcausal/profile/digest.h"
#include "offcpu/path_keeper.h"

namespace causal::experiments {

/// Keeps the events of a plain run, which the profile's writer would take away, for its critical path.
class FirstRun {
 public:
  /// Call before each flush. The wakes are taken, since the path of many stretched runs would mean nothing.
  void take_from(Profile& profile);

  [[nodiscard]] const std::vector<Sample>& samples() const { return work_.samples; }
  /// As samples. Where the path is not known, all of the run's work stands in for it.
  std::vector<Sample> critical_path(Profile& profile, Nanoseconds started);

 private:
  offcpu::PathKeeper path_;
  Profile work_;  ///< Only samples, summed.
  EventSummer summer_;
};

}  // namespace causal::experiments
