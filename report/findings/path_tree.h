#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace causal::report {

/// Paths of names that share their beginnings. A node's number is above its parent's, and the root's is 0.
class PathTree {
 public:
  struct Node {
    std::size_t parent = 0;
    std::size_t depth = 0;
    std::string_view name;
    std::map<std::string_view, std::size_t> children;
  };

  /// Returns the node at which the path ends. The names must outlive this.
  std::size_t add(std::span<const std::string_view> path) {
    std::size_t node = 0;
    for (const std::string_view name : path) {
      const auto [child, is_new] = nodes_[node].children.try_emplace(name, nodes_.size());
      const std::size_t parent = std::exchange(node, child->second);
      if (is_new) nodes_.push_back({parent, nodes_[parent].depth + 1, name});
    }
    return node;
  }

  [[nodiscard]] const Node& operator[](std::size_t node) const { return nodes_[node]; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  std::vector<Node> nodes_{1};
};

}  // namespace causal::report
