#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::formats {

/// Different events are never added. Returns the index of the `wanted` one, whose modifiers may be left out. If none
/// is wanted, returns `usual` and tells of the others in `warnings`. Throws `Error` if there is no such event.
std::size_t choose_event(const std::vector<std::string>& events, std::size_t usual, const std::string& wanted,
                         const std::string& file, std::vector<Warning>& warnings);

}  // namespace causal::formats
