// Values as users type them. Each throws `Error` with the option's name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "libcausal/base/units.h"

namespace causal::inline base {

/// `30s`, `250ms`, `1.5m`, `2h`, `1d`, `50us`, `10ns`; a bare number is seconds.
Nanoseconds parse_duration(const std::string& text, const std::string& option);

/// `5`, `-2.5` or `10%`.
double parse_percent(const std::string& text, const std::string& option);

/// Each is `KEY=VALUE`.
std::map<std::string, std::string> parse_labels(const std::vector<std::string>& texts);

}  // namespace causal::base
