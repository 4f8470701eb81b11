#pragma once

#include "report/findings/time_summary.h"

namespace causal::report {

/// One sentence on what limits the program; empty if the summary has no usage.
std::string describe_bottleneck(const TimeSummary& summary);
std::string describe_slow_requests(const TimeSummary& summary);

/// `running compress in worker (pool.c:14)`, or `disk wait at fdatasync in commit (log.c:40)`.
std::string place_phrase(const Place& place);

/// `writer`, `4 × writer`, `reader, writer`.
std::string threads_phrase(const Place& place);

}  // namespace causal::report
