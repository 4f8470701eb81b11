// The values of --since and --until.
#pragma once

#include <chrono>
#include <string>

#include "libcausal/base/units.h"

namespace causal::selection {

using Date = std::chrono::sys_time<Nanoseconds>;

/// What a date can be given relative to.
struct Landmarks {
  Date start;  ///< Of the recording.
  Date end;
  Date now;
};

/// `90s` or `50%` after the start, `-5m` before the end, `5m ago`, `14:30[:05]` on the recording's last day,
/// `2026-03-01[ 14:30[:05]][Z|+01:00]`, or seconds since 1970. Times without a zone are local.
Date parse_date(const std::string& text, const std::string& option, const Landmarks& landmarks);

/// Such as `2026-03-01T14:30:00Z`.
std::string format_date(Date date);

}  // namespace causal::selection
