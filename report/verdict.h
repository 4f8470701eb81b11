#pragma once

#include "report/time_summary.h"

namespace causal {

/// One sentence on what limits the program; empty if the summary has no usage.
std::string verdict_on(const TimeSummary& summary);
std::string verdict_on_slow_requests(const TimeSummary& summary);

/// `running compress in worker (pool.c:14)`, or `disk wait at fdatasync in commit (log.c:40)`.
std::string place_phrase(const Place& place);

/// `writer`, `4 × writer`, `reader, writer`.
std::string threads_phrase(const Place& place);

}  // namespace causal
