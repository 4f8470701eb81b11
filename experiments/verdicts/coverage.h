#pragma once

#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// How much of the work the experiments have looked at. Working time is that on a core, or waiting for a disk.
struct Coverage {
  double share = 0;      ///< Of the working time, in some target that was tried.
  std::string left_out;  ///< The innermost function in scope with the most time outside them all.
  double left_out_share = 0;
};

/// Nothing without samples of work.
std::optional<Coverage> measure_coverage(const Profile& profile, const std::vector<const Target*>& tried);

}  // namespace causal::experiments
