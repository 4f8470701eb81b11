#pragma once

#include <ostream>

#include "report/findings/source_costs.h"
#include "report/text/text_layout.h"

namespace causal::report {

/// Lists the source of the functions so named, with each line's CPU time, wait time and gain. A part of a name will do
/// if no function has the whole. Throws `Error` if the profile has no lines of such a function.
void write_source_listing(std::ostream& out, const Profile& profile, const std::string& function,
                          const SourceReader& read, const TextStyle& style);

}  // namespace causal::report
