#pragma once

#include "report/findings/time_summary.h"

namespace causal::report {

/// The graph is between call paths, not threads: threads that take turns would all wait for all.
WaitGraph build_wait_graph(const Profile& profile, std::size_t rows);

/// For each sample, whether the graph lists its wait as idle.
std::vector<bool> idle_samples(const Profile& profile);

}  // namespace causal::report
