// Coz's profiles, in its tab-separated format and its JSON Lines format.
#pragma once

#include <ostream>

#include "formats/input.h"

namespace causal::formats {

bool is_coz_line(std::string_view line);
Profile read_coz(Input& input);

/// In the tab-separated format, which every version of Coz's viewer reads.
void write_coz(const Profile& profile, std::ostream& out);

}  // namespace causal::formats
