// What changed between two profiles, and whether chance explains it.
#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/stack_view.h"

namespace causal::report {

struct Change {
  double before = 0;  ///< Already scaled to compare with `after`.
  double after = 0;
  double variance = 0;  ///< Of `delta`, from sampling.

  [[nodiscard]] double delta() const { return after - before; }
  /// How many samples of equal weight, on both sides together, would be as noisy.
  [[nodiscard]] double observations() const;
  /// `tests` is the number of changes that are looked at, since the largest of many stands out by chance.
  [[nodiscard]] bool is_beyond_noise(std::size_t tests) const;
  Change& operator+=(const Change& other);
};

struct StackChange {
  std::vector<NameId> names;
  Change change;
};

struct Difference {
  std::vector<std::string> names;   ///< Distinct and sorted.
  std::vector<StackChange> stacks;  ///< Sorted, with those that either side lacks.
  Change total;
  std::string unit;
};

/// `scale` multiplies the weights of `before`.
Difference compare_stacks(const StackView& before, const StackView& after, double scale);

struct FunctionChange {
  std::string name;
  Change self;
  Change total;  ///< With its callees, and once for each stack however often it recurs.
  bool self_changed = false;
  bool total_changed = false;

  [[nodiscard]] bool changed() const { return self_changed || total_changed; }
  /// The one of the two that says more.
  [[nodiscard]] const Change& main_change() const { return total_changed || !self_changed ? total : self; }
};

/// Those that cost more, then those that cost less, then those within noise; the likeliest cause first in each.
std::vector<FunctionChange> compare_functions(const Difference& difference);

/// How the two sides were made comparable.
struct Basis {
  double scale = 1;
  double units = 1;         ///< The units of work in the later profile, which weights are shown divided by.
  std::string description;  ///< Such as `per visit of 'request'`; empty when weights are as measured.
};

}  // namespace causal::report
