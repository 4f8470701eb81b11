#pragma once

#include <ostream>

#include "libcausal/profile/profile.h"
#include "report/text/text_layout.h"

namespace causal::report {

/// The whole report. `rows` limits each table.
void write_report(std::ostream& out, const Profile& profile, const TextStyle& style = {}, std::size_t rows = 15);

/// The top of the report, with every warning, for the end of a run or a recording.
void write_summary(std::ostream& out, const Profile& profile, const TextStyle& style = {});

}  // namespace causal::report
