// The bytes of a profile file; see docs/file-format.md.
#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

enum class Ending { kMoreToCome, kComplete };

class ProfileEncoder {
 public:
  /// What a file starts with.
  static std::string signature();

  /// A block with all of the events, and whatever else has changed since the last block.
  std::string next_block(const Profile& profile, Ending ending);

 private:
  std::string description_;
  std::vector<Process> processes_;
  std::vector<std::string> thread_names_;
  std::size_t frames_ = 0;
  std::size_t stacks_ = 0;
  std::size_t modules_ = 0;
  std::size_t points_ = 0;
  std::size_t targets_ = 0;
  std::size_t warnings_ = 0;
};

/// A whole file.
std::string encode_profile(const Profile& profile);

}  // namespace causal::profile
