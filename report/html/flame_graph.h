// Flame graphs with zoom and search, by mouse and keyboard, in light and dark.
#pragma once

#include <string>
#include <string_view>

#include "libcausal/profile/stack_view.h"
#include "report/findings/difference.h"

namespace causal::report {

struct FlameOptions {
  std::string title;
  bool reverse = false;  ///< Merges stacks from the innermost function.
  bool icicle = false;   ///< Grows downwards.
};

/// One `<svg class="flame">` element as wide as its parent. A page may hold any number, hidden at first or not. Once,
/// after the last of them, it needs `flame_style()` in a style element and `flame_script()` in a script element.
/// The theme follows the system's, or `data-theme="light"` or `"dark"` on the root element.
std::string flame_element(const StackView& view, const FlameOptions& options);
std::string_view flame_style();
std::string_view flame_script();

/// A standalone SVG file.
std::string flame_document(const StackView& view, const FlameOptions& options);

/// A standalone SVG. A stack is as wide as the larger of its two weights, so those that vanished are there too.
std::string difference_flame_document(const Difference& difference, const Basis& basis, const FlameOptions& options);

}  // namespace causal::report
