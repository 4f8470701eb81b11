// Values that several commands' options take. Each throws `Error` with the option's name.
#pragma once

#include <string>

#include "libcausal/profile/units.h"

namespace causal {

/// `30s`, `250ms`, `1.5m`, `2h`, `1d`, `50us`, `10ns`; a bare number is seconds.
Nanoseconds parse_duration(const std::string& text, const std::string& option);

/// `5`, `-2.5` or `10%`.
double parse_percent(const std::string& text, const std::string& option);

}  // namespace causal
