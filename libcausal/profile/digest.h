#pragma once

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// Replaces a profile's events by their sums, which do not grow with the length of a run. The pairs stay. Times then
/// mean nothing, and there are no requests or wakes.
void sum_events(Profile& profile);

/// Keeps a growing profile within twice the size of its sums.
class EventSummer {
 public:
  void sum_if_grown(Profile& profile);

 private:
  std::size_t size_of_sums_ = 0;
};

/// A writer takes a profile's events away, and the closing summary needs them. This keeps their sums.
class Digest {
 public:
  /// Call before the events are taken away.
  void add(const Profile& profile);
  /// The tables of `profile` with the summed events.
  [[nodiscard]] Profile with_tables_of(Profile profile) const;
  [[nodiscard]] const std::vector<Pair>& checks() const { return events_.checks; }

 private:
  Profile events_;
  EventSummer summer_;
};

/// What `run` and `record` leave.
struct StoredProfile {
  int status = 0;  ///< The program's; 0 for one that was attached to, or that we ended.
  std::string path;
  std::optional<Profile> digest;  ///< None for a folder of rotated profiles.
};

}  // namespace causal::profile
