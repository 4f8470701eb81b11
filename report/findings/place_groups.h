// A server has thousands of call paths. These say which are shown as one place, and what tells the places apart.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/findings/path_tree.h"

namespace causal::report {

/// Waits in one helper, such as `WaitLatch`, are told apart by the callers at which their paths part. The paths that
/// have little of the time go together.
class WaitGroups {
 public:
  struct Group {
    std::size_t id = 0;
    std::vector<std::string_view> forks;  ///< The callers that set it apart, innermost first.
    bool is_rest = false;                 ///< It is several small branches.
  };

  /// `path` is the wait's own description, and then its callers. Returns what to ask `group_of` for.
  std::size_t add(std::span<const std::string_view> path);
  void weigh(std::size_t wait, double time, bool is_idle);
  /// After all waits are added.
  [[nodiscard]] Group group_of(std::size_t wait) const;

 private:
  struct Weight {
    double stuck = 0;
    double idle = 0;
    std::size_t ends = 0;  ///< How many distinct paths end here or further out.
    bool is_end = false;
  };

  [[nodiscard]] bool is_large(std::size_t node) const;

  PathTree tree_;
  std::vector<Weight> weights_;
};

/// What a holder or waker runs is often spread thin. A function that explains little of any wait counts as its caller.
class RunGroups {
 public:
  /// `path` is outermost first. Returns what to ask `depth_of` for.
  std::size_t add(std::span<const std::string_view> path) { return tree_.add(path); }
  /// Takes how long one place waited for each.
  void explain(std::map<std::size_t, double> causes);
  /// How many functions of the path to keep.
  [[nodiscard]] std::size_t depth_of(std::size_t run) const;

 private:
  PathTree tree_;
  std::set<std::size_t> kept_;
};

}  // namespace causal::report
