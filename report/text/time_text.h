#pragma once

#include <iosfwd>

#include "report/findings/time_summary.h"
#include "report/text/text_layout.h"

namespace causal::report {

/// Wall against CPU time for the program and its threads, and the verdict. Writes nothing for an import.
void write_time_overview(std::ostream& out, const TimeSummary& summary, const TextStyle& style = {});

/// Deadlocks, waits with their causes, functions, call paths and allocations. Leaves `warnings` to the caller.
void write_time_details(std::ostream& out, const TimeSummary& summary, const TextStyle& style = {});

void write_deadlocks(std::ostream& out, const WaitGraph& graph, const TextStyle& style);

}  // namespace causal::report
