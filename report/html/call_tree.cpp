#include "report/html/call_tree.h"

#include <algorithm>
#include <tuple>

namespace causal::report {
namespace {

std::vector<CallNode> all_nodes(const std::vector<WeightedStack>& stacks) {
  std::vector<CallNode> nodes(1);
  std::vector<std::size_t> path = {0};
  double left = 0;
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    const std::vector<NameId>& names = stacks[index].names;
    std::size_t shared = 0;
    while (shared + 1 < path.size() && shared < names.size() && nodes[path[shared + 1]].name == names[shared]) ++shared;
    path.resize(shared + 1);
    for (; shared < names.size(); ++shared) {
      path.push_back(nodes.size());
      nodes.push_back({.depth = shared + 1, .name = names[shared], .first = index, .left = left});
    }
    for (const std::size_t node : path) {
      nodes[node].last = index + 1;
      nodes[node].width += stacks[index].weight;
    }
    left += stacks[index].weight;
  }
  return nodes;
}

}  // namespace

CallTree build_call_tree(const std::vector<WeightedStack>& stacks, std::size_t most_nodes) {
  CallTree tree{all_nodes(stacks)};
  std::erase_if(tree.nodes, [](const CallNode& node) { return node.width <= 0 && node.depth > 0; });
  if (tree.nodes.size() <= most_nodes) return tree;
  // A parent always ranks before its children, so none is orphaned.
  const auto rank = [](const CallNode& node) { return std::tuple(-node.width, node.depth, node.first); };
  std::vector<CallNode> ranked = tree.nodes;
  const auto first_left_out = ranked.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::ranges::nth_element(ranked, first_left_out, {}, rank);
  tree.left_out = std::erase_if(tree.nodes, [&](const CallNode& node) { return rank(node) >= rank(*first_left_out); });
  return tree;
}

}  // namespace causal::report
