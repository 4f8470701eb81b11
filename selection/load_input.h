// What every command that reads profiles does first.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/load.h"
#include "libcausal/profile/view.h"
#include "selection/filter.h"

namespace causal::selection {

/// The options as the user typed them; an empty one is not in force.
struct ProfileInput {
  std::vector<formats::ProfileSource> sources;
  StackFilter stacks;
  std::string event;
  std::string since;
  std::string until;
  std::vector<std::string> labels;  ///< Each `KEY=VALUE`.
  std::string slower_than;          ///< `p99` or `50ms`.
  bool merge_threads = false;       ///< Leaves threads nameless, so that their stacks add up.
  bool keep_times = false;          ///< See `LoadOptions`.
};

/// Takes a remark that is not part of a command's output. The text may hold any bytes.
using WarningHandler = std::function<void(const std::string&)>;

/// Loads, filters and merges. What the user should know about that is added to the profile's warnings.
Profile load_input(const ProfileInput& input);

/// Passes on the profile's warnings, and says why `view` is empty or means nothing, if so.
void warn_about(const Profile& profile, View view, const WarningHandler& warn);

}  // namespace causal::selection
