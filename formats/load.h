// The one way in: profiles of every format, gzipped or not.
#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::formats {

struct LoadOptions {
  /// The event of `perf script` text, or the sample type of pprof. Empty for the main one.
  std::string event;
  /// Keeps each imported sample apart, with its time. Otherwise memory follows the distinct stacks.
  bool keep_times = false;
};

struct ProfileSource {
  std::string path;                  ///< A file, a folder of profiles, or `-` for standard input.
  std::optional<std::string> bytes;  ///< Of a file that is in memory, and has no path.
};

/// One profile for each file. What could not be read is counted in the profile's warnings, or throws `Error`.
std::vector<Profile> load_each(const std::vector<ProfileSource>& sources, const LoadOptions& options = {});

/// At least one profile, merged in order.
Profile merge_all(std::vector<Profile> profiles);

}  // namespace causal::formats
