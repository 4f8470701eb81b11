// Sorted stacks as a tree, without recursion: a stack may be 100,000 deep.
#pragma once

#include <vector>

#include "libcausal/profile/stack_view.h"

namespace causal::report {

/// A distinct start of stacks, and the run of stacks that start so. Those that also end there come first.
struct CallNode {
  std::size_t depth = 0;  ///< Zero for the root, which has no name.
  NameId name = 0;
  std::size_t first = 0;
  std::size_t last = 0;  ///< One past.
  double left = 0;       ///< The widths of all stacks before `first`.
  double width = 0;
};

struct CallTree {
  std::vector<CallNode> nodes;  ///< Each before its children, and siblings in alphabetical order.
  std::size_t left_out = 0;     ///< The narrowest nodes.
};

/// `stacks` are sorted, and each is as wide as its weight.
CallTree build_call_tree(const std::vector<WeightedStack>& stacks, std::size_t most_nodes);

}  // namespace causal::report
