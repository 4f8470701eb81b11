#pragma once

#include <boost/json/object.hpp>

#include "report/time_summary.h"

namespace causal {

/// The value of a JSON report's `time`. Leaves `warnings` to the caller.
boost::json::object time_json(const TimeSummary& summary);

}  // namespace causal
