// The one way in: our own profiles, folded stacks, `perf script` text, pprof and Coz, gzipped or not.
#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal {

struct LoadOptions {
  /// The event of `perf script` text, or the sample type of pprof. Empty for the main one.
  std::string event;
  /// Keeps each imported sample apart, with its time. Otherwise memory follows the distinct stacks.
  bool keep_times = false;
};

/// One profile for each file. A path is a file, a folder of profiles, or `-` for standard input. What could not be
/// read is counted in the profile's warnings, or throws `Error`.
std::vector<Profile> load_each(const std::vector<std::string>& paths, const LoadOptions& options = {});

/// At least one profile, merged in order.
Profile merge_all(std::vector<Profile> profiles);

/// `load_each`, merged.
Profile load_profiles(const std::vector<std::string>& paths, const LoadOptions& options = {});

}  // namespace causal
