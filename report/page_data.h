#pragma once

#include <string>

#include "report/source_costs.h"
#include "report/time_summary.h"

namespace causal {

/// All that the page's scripts draw, as JSON that is safe inside a script element.
std::string page_data(const Profile& profile, const Analysis& analysis, const TimeSummary& time,
                      const SourceReader& read);

}  // namespace causal
