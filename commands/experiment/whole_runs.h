#pragma once

#include <deque>
#include <map>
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
  /// The runs of a trial.
  enum class Step : std::uint8_t { kControl, kExperiment, kPlain, kSlowed };

  void count_run();
  void plan_trial(Planner& planner);
  [[nodiscard]] protocol::Pace pace_of(Step step) const;
  Pair end_trial();

  Laboratory& lab_;
  PointId point_;
  Trial trial_;
  Method method_;  ///< As it was when the trial began.
  std::deque<Step> steps_;
  std::map<Step, Window> windows_;
  ThreadTotals totals_before_;
  std::size_t threads_before_ = 0;
  std::uint64_t lapses_before_ = 0;
  Nanoseconds usual_time_{};
};

}  // namespace causal
