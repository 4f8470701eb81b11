#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/protocol/family.h"

namespace causal::program {

/// Processes or threads that were not sampled.
struct Culprit {
  bool is_thread = false;
  std::string name;  ///< A thread's, a program's path, or empty.
  protocol::Obstacle obstacle = protocol::Obstacle::kNone;

  friend auto operator<=>(const Culprit&, const Culprit&) = default;
};

/// Gives one warning for each cause that has cost a notable part of the CPU time, however often it is asked.
class LeftOutWarnings {
 public:
  std::vector<std::string> of(const std::map<Culprit, Nanoseconds>& charges, Nanoseconds total);

 private:
  const std::string& cause_of(const Culprit& culprit);

  std::map<Culprit, std::string> causes_;
  std::set<std::string> given_;
};

}  // namespace causal::program
