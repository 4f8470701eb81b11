// Flame graphs with zoom and search, by mouse and keyboard, in light and dark.
#pragma once

#include <string>

#include "libcausal/profile/stack_view.h"
#include "report/findings/difference.h"

namespace causal::report {

struct FlameOptions {
  std::string title;
  bool reverse = false;  ///< Merges stacks from the innermost function.
  bool icicle = false;   ///< Grows downwards.
};

/// A standalone SVG file, whose theme follows the system's. Waiting has other colours than running, and idle waits are
/// folded into one narrow frame.
std::string flame_document(Profile profile, View view, const FlameOptions& options);

/// A standalone SVG. A stack is as wide as the larger of its two weights, so those that vanished are there too.
std::string difference_flame_document(const Difference& difference, const Basis& basis, const FlameOptions& options);

}  // namespace causal::report
