#pragma once

#include <map>
#include <tuple>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// A writer takes a profile's events away, and the closing summary needs them. This keeps their sums, which do not grow
/// with the length of a run, and the pairs.
class Digest {
 public:
  /// Call before the events are taken away.
  void add(const Profile& profile);
  /// The tables of `profile` with the summed events. Their times mean nothing, and there are no requests.
  [[nodiscard]] Profile with_tables_of(Profile profile) const;
  [[nodiscard]] const std::vector<Pair>& checks() const { return checks_; }

 private:
  using Place = std::tuple<ThreadId, StackId, Activity>;

  std::map<std::tuple<Place, std::optional<Place>, bool, bool>, Sample> samples_;
  std::map<ThreadId, Usage> usage_;
  std::map<PointId, Progress> progress_;
  std::vector<Pair> pairs_;
  std::vector<Pair> checks_;
  std::map<TargetId, Phase> phases_;
};

/// What `run` and `record` leave.
struct StoredProfile {
  int status = 0;  ///< The program's; 0 for one that was attached to, or that we ended.
  std::string path;
  std::optional<Profile> digest;  ///< None for a folder of rotated profiles.
};

}  // namespace causal::profile
