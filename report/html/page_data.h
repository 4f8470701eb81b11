#pragma once

#include <boost/json/object.hpp>

#include "report/findings/source_costs.h"
#include "report/findings/time_summary.h"

namespace causal::report {

/// The JSON report, with the wording and source that only the page needs.
boost::json::object page_data(const Profile& profile, const Analysis& analysis, const TimeSummary& time,
                              const SourceReader& read);

}  // namespace causal::report
