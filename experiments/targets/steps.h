// The processes of a run as targets: the steps of a build or a script.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// Whether a faster program would have less of this time. A wait for another thread is that thread's to shorten.
bool is_own_time(Activity activity);

struct Step {
  std::string glob;
  double time = 0;  ///< Of its own, in nanoseconds.
};

/// Each step by its short name, and all those of one program together: `cc1 *`. Most time first. None if the program
/// does all of its work under one name.
std::vector<Step> find_steps(const Profile& profile, std::span<const Sample> samples, double least_time);

}  // namespace causal::experiments
