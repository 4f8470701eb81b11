#pragma once

#include <optional>

#include "commands/experiment/laboratory.h"

namespace causal {

/// Measures pairs in a program with no progress point: each window is one run of it.
class WholeRuns {
 public:
  explicit WholeRuns(Laboratory& lab);

  /// Call before each start of the program.
  void prepare(Planner& planner);
  /// Call after it has ended by itself. Gives the pair that it completes, which is added to the profile.
  std::optional<Pair> complete();

  [[nodiscard]] PointId point() const { return point_; }

 private:
  void count_run();

  Laboratory& lab_;
  PointId point_;
  std::optional<Trial> trial_;
  std::optional<Window> first_;
  Nanoseconds delay_before_{};
  Nanoseconds in_target_before_{};
};

}  // namespace causal
