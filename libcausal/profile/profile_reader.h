// Reads our own file format. Commands use formats/load.h, which reads other tools' files too.
#pragma once

#include <string>
#include <string_view>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// Whether a file that starts with these bytes, or that consists of them, is one of ours.
bool is_profile(std::string_view head);

/// A file that was cut off or damaged gives what lies before that place, with a warning. Throws `Error` for a file
/// that is not a profile or that contradicts itself. `name` is for messages.
Profile decode_profile(std::string_view bytes, const std::string& name);

}  // namespace causal::profile
