#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// Where a profile goes while it is being measured. Once constructed, a sink reports trouble only through `failure`.
class ProfileSink {
 public:
  virtual ~ProfileSink() = default;

  /// Stores what is new in the tables, and takes the events away.
  virtual void flush(Profile& profile) = 0;
  /// Flushes, and marks the profile as complete.
  virtual void finish(Profile& profile) = 0;
  /// For a run that never started: leaves the disk as it was found.
  virtual void discard() = 0;

  /// What to read to get the profile back. It differs from the path asked for when another run was writing there.
  [[nodiscard]] virtual const std::filesystem::path& path() const = 0;
  /// What the user should be told before the run, such as where the earlier profile went.
  [[nodiscard]] virtual std::vector<std::string> notices() const = 0;
  /// A warning for the user, if some of the profile could not be stored.
  [[nodiscard]] virtual std::optional<std::string> failure() const = 0;
};

}  // namespace causal::profile
