// A profile's samples as weighted stacks of names: what flame graphs, differences and folded text are made from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libcausal/profile/view.h"

namespace causal::inline profile {

using NameId = std::uint32_t;  ///< An index into `StackView::names`.

struct WeightedStack {
  std::vector<NameId> names;  ///< The thread's name if it has one, then the functions from the outermost.
  double weight = 0;
  double count = 0;     ///< The observations behind the weight.
  double variance = 0;  ///< Of the weight, if observations fall at random.
};

struct StackView {
  std::vector<std::string> names;     ///< Distinct and sorted, so that ids compare as their names do.
  std::vector<WeightedStack> stacks;  ///< Distinct and sorted.
  std::string unit;                   ///< `kMicroseconds`, `kBytes`, or what an import counts.
  double total = 0;
  View view = View::kCpu;
};

inline constexpr const char* kMicroseconds = "microseconds";
inline constexpr const char* kBytes = "bytes";

struct ViewUnit {
  std::string name;
  double divisor = 1;  ///< Turns a `Sample::weight` into this unit.
};

ViewUnit view_unit(const Profile& profile, View view);

StackView fold_stacks(const Profile& profile, View view);

/// Each stack from its innermost function.
StackView reversed(StackView view);

}  // namespace causal::profile
