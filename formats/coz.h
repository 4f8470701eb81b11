// Coz's profiles, in its tab-separated format and its JSON Lines format.
#pragma once

#include <ostream>

#include "formats/input.h"

namespace causal::formats {

bool is_coz_line(std::string_view line);
Profile read_coz(Input& input);

/// Tab-separated, or as JSON Lines if there is a latency point: only there does Coz's viewer read a fraction of a
/// request in flight.
void write_coz(const Profile& profile, std::ostream& out);

}  // namespace causal::formats
