#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "experiments/estimate/analysis.h"

namespace causal {

/// The JSON report's `points`.
boost::json::array points_json(const Analysis& analysis);

/// `gain`, `low`, `high`, `p_value` and `pairs`.
boost::json::object estimate_json(const Estimate& estimate);

/// A JSON string from bytes in any encoding.
boost::json::string json_text(std::string_view text);

}  // namespace causal
