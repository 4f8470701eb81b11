#pragma once

#include <string>

#include "report/findings/source_costs.h"
#include "report/findings/time_summary.h"

namespace causal::report {

/// The JSON report, with the wording and source that only the page needs. It is safe inside a script element.
std::string page_data(const Profile& profile, const Analysis& analysis, const TimeSummary& time,
                      const SourceReader& read);

}  // namespace causal::report
