// What each source line cost, and what speeding it up would gain.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/findings/gains.h"

namespace causal::report {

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

/// A sample's weight as a time, or as the count that it is in an import. Empty for zero.
std::string describe_weight(const Profile& profile, double weight);

/// The line numbers, with those around and between them that a reader needs.
std::set<int> with_context(const std::set<int>& numbers, std::size_t file_length);

/// With blanks for tabs, which would otherwise be shown escaped.
std::string expand_tabs(const std::string& line);

}  // namespace causal::report
