#include "report/findings/place_groups.h"

#include <algorithm>

namespace causal::report {
namespace {

/// So there are some dozens of places at most, and about as many rows in a report.
constexpr double kLeastShareOfWaits = 0.02;
constexpr double kLeastShareOfCauses = 0.05;

}  // namespace

std::size_t WaitGroups::add(std::span<const std::string_view> path) {
  const std::size_t wait = tree_.add(path);
  weights_.resize(tree_.size());
  if (std::exchange(weights_[wait].is_end, true)) return wait;
  for (std::size_t node = wait; node != 0; node = tree_[node].parent) ++weights_[node].ends;
  return wait;
}

void WaitGroups::weigh(std::size_t wait, double time, bool is_idle) {
  for (std::size_t node = wait;; node = tree_[node].parent) {
    (is_idle ? weights_[node].idle : weights_[node].stuck) += time;
    if (node == 0) return;
  }
}

/// Idle time has its own scale, or a crowd of sleepers would make all else look small.
bool WaitGroups::is_large(std::size_t node) const {
  return weights_[node].stuck > kLeastShareOfWaits * weights_[0].stuck ||
         weights_[node].idle > kLeastShareOfWaits * weights_[0].idle;
}

WaitGroups::Group WaitGroups::group_of(std::size_t wait) const {
  std::vector<std::size_t> path;
  for (std::size_t node = wait; node != 0; node = tree_[node].parent) path.push_back(node);
  Group group{.id = path.back()};
  for (path.pop_back(); !path.empty() && weights_[group.id].ends > 1; path.pop_back()) {
    const std::size_t next = path.back();
    const PathTree::Node& here = tree_[group.id];
    if (!is_large(group.id)) break;
    const auto is_small = [&](const auto& child) { return !is_large(child.second); };
    if (!is_large(next) && std::ranges::count_if(here.children, is_small) > 1) {
      group.is_rest = !std::ranges::all_of(here.children, is_small) && !weights_[group.id].is_end;
      break;
    }
    if (here.children.size() > 1 || weights_[group.id].is_end) group.forks.push_back(tree_[next].name);
    group.id = next;
  }
  return group;
}

void RunGroups::explain(std::map<std::size_t, double> causes) {
  double total = 0;
  for (const auto& [run, time] : causes) total += time;
  // Callees have higher numbers, so each node has had all of theirs when its turn comes.
  while (!causes.empty()) {
    const auto cause = causes.extract(std::prev(causes.end()));
    const std::size_t caller = tree_[cause.key()].parent;
    if (cause.mapped() >= kLeastShareOfCauses * total || caller == 0) {
      kept_.insert(cause.key());
    } else {
      causes[caller] += cause.mapped();
    }
  }
}

std::size_t RunGroups::depth_of(std::size_t run) const {
  for (std::size_t node = run; node != 0; node = tree_[node].parent) {
    if (kept_.contains(node)) return tree_[node].depth;
  }
  return tree_[run].depth;
}

}  // namespace causal::report
