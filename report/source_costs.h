// What each source line cost, and what speeding it up would gain.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "experiments/estimate/analysis.h"

namespace causal {

/// Gives a source file's lines, or none if it cannot be found.
using SourceReader = std::function<std::vector<std::string>(const std::string& file)>;

/// Times are in the samples' unit.
struct LineCost {
  double cpu = 0;  ///< In the line and all that it calls.
  double wait = 0;
  double own_cpu = 0;  ///< With this as the innermost line of the user's own code.
  double own_wait = 0;
  std::set<std::string> functions;  ///< More than one where a template or macro was expanded.
  bool in_scope = false;
};

using FileCosts = std::map<int, LineCost>;

/// By file and line. Lines that were targets are there even without samples.
std::map<std::string, FileCosts> source_costs(const Profile& profile);

/// The line's own result, not that of one of its callers. Null if it was not tried.
const TargetResult* result_at(const PointResult& point, const std::string& file, int line);

}  // namespace causal
