#pragma once

#include <deque>
#include <map>
#include <optional>

#include "experiments/engine/checker.h"

namespace causal::experiments {

/// Measures pairs in a program with no progress point: each window is one run of it.
class WholeRuns {
 public:
  /// `point` stands for a run. The program has had its first, which took `first_run`.
  WholeRuns(Subject& subject, PointId point, Nanoseconds first_run);

  /// Whether `prepare` would begin a trial.
  [[nodiscard]] bool needs_trial() const { return steps_.empty(); }
  /// Call before each start of the program.
  void prepare(Planner& planner);
  /// Call after it has ended by itself. Gives the pair that it completes, which is added to the profile.
  std::optional<Pair> complete(Nanoseconds start, Nanoseconds real_time);

  [[nodiscard]] PointId point() const { return point_; }

 private:
  /// The runs of a trial.
  enum class Step : std::uint8_t { kControl, kExperiment, kPlain, kSlowed };

  void count_run();
  void plan_trial(Planner& planner);
  [[nodiscard]] protocol::Pace pace_of(Step step) const;
  Pair end_trial();

  Subject& subject_;
  Checker checker_;
  PointId point_;
  Trial trial_;
  Method method_;  ///< As it was when the trial began.
  std::deque<Step> steps_;
  std::map<Step, Window> windows_;
  Counters before_;
  std::size_t threads_before_ = 0;
  Nanoseconds usual_time_{};
};

}  // namespace causal::experiments
