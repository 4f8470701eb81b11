#include "commands/experiment/whole_runs.h"

#include <algorithm>

namespace causal {

WholeRuns::WholeRuns(Laboratory& lab) : lab_(lab) {
  PointMeter& points = lab.parts().points;
  point_ = points.point_at(points.add(kWholeRunPoint)).value_or(0);
  usual_time_ = lab.program().run_time();
  lab.begin_measuring();
  count_run();
}

void WholeRuns::count_run() {
  lab_.profile().progress.push_back({.point = point_, .time = lab_.profile().elapsed, .visits = 1});
}

void WholeRuns::plan_trial(Planner& planner) {
  lab_.offer_targets(planner, lab_.program().run_time());
  const std::optional<Trial> trial = lab_.is_warming_up() ? std::nullopt : planner.next();
  if (!trial || !lab_.aim_at(trial->target)) return;
  trial_ = *trial;
  method_ = lab_.choose_method(usual_time_);
  windows_.clear();
  steps_ = {Step::kExperiment, Step::kControl};
  if (lab_.method().is_check_due(trial_)) {
    steps_.push_back(Step::kPlain);
    if (method_.wants_slowdown(trial_)) steps_.push_back(Step::kSlowed);
  }
  if (trial_.baseline_first) std::ranges::reverse(steps_);
}

protocol::Pace WholeRuns::pace_of(Step step) const {
  if (step == Step::kControl) return method_.control_pace(trial_.speedup);
  if (step == Step::kExperiment) return method_.experiment_pace(trial_.speedup);
  return step == Step::kSlowed ? method_.slowdown_pace(kUsualSlowdown, trial_.speedup) : protocol::Pace{};
}

void WholeRuns::prepare(Planner& planner) {
  if (steps_.empty()) plan_trial(planner);
  lab_.set_pace(pace_of(steps_.empty() ? Step::kPlain : steps_.front()));
  totals_before_ = lab_.thread_totals();
  threads_before_ = lab_.profile().threads.size();
  lapses_before_ = lab_.parts().lapses;
}

std::optional<Pair> WholeRuns::complete() {
  count_run();
  // A run in which the experiment lapsed is made again.
  if (steps_.empty() || lab_.parts().lapses != lapses_before_) return std::nullopt;
  const ThreadTotals totals = lab_.thread_totals().since(totals_before_);
  const Nanoseconds real_time = lab_.program().run_time();
  const Nanoseconds virtual_time = from_seconds(to_seconds(real_time) / pace_of(steps_.front()).dilation());
  windows_[steps_.front()] = {.start = lab_.parts().tree->started() - lab_.parts().origin,
                              .real_time = real_time,
                              .delay = std::max(Nanoseconds{}, real_time - virtual_time),
                              .in_target = totals.in_target,
                              .readings = {{.point = point_, .visits = 1, .virtual_time = virtual_time}}};
  lab_.method().observe_window(totals, 1, usual_time_);
  steps_.pop_front();
  return steps_.empty() ? std::optional(end_trial()) : std::nullopt;
}

Pair WholeRuns::end_trial() {
  const int grain = method_.level();
  const Window& control = windows_[Step::kControl];
  if (windows_.contains(Step::kSlowed)) {
    lab_.add_slowdown(trial_, grain, kUsualSlowdown,
                      method_.slows_plain_program(kUsualSlowdown) ? windows_[Step::kPlain] : control,
                      windows_[Step::kSlowed]);
  }
  const bool has_peers = lab_.profile().threads.size() > threads_before_ + 1;
  if (windows_.contains(Step::kPlain))
    lab_.add_control(trial_, grain, windows_[Step::kPlain], control, false, has_peers, usual_time_);
  return lab_.profile().pairs.emplace_back(Pair{.target = trial_.target,
                                                .speedup = trial_.speedup,
                                                .role = trial_.role,
                                                .grain = grain,
                                                .baseline = control,
                                                .experiment = windows_[Step::kExperiment]});
}

}  // namespace causal
