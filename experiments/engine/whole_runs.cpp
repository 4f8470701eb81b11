#include "experiments/engine/whole_runs.h"

#include <algorithm>

namespace causal::experiments {
namespace {

/// A thread has an entry for each of its names.
bool has_several(std::span<const Thread> entries) {
  return std::ranges::any_of(entries, [&](const Thread& entry) { return entry.tid != entries.front().tid; });
}

}  // namespace

WholeRuns::WholeRuns(Subject& subject, PointId point, Nanoseconds first_run)
    : subject_(subject), checker_(subject), point_(point), usual_time_(first_run) {
  subject.begin_measuring();
  count_run();
}

void WholeRuns::count_run() {
  subject_.profile().progress.push_back({.point = point_, .time = subject_.profile().elapsed, .visits = 1});
}

void WholeRuns::plan_trial(Planner& planner) {
  const std::optional<Trial> trial = subject_.is_warming_up() ? std::nullopt : planner.next();
  if (!trial || !subject_.aim_at(trial->target)) return;
  trial_ = *trial;
  method_ = checker_.choose_method(usual_time_);
  windows_.clear();
  steps_ = {Step::kExperiment, Step::kControl};
  if (checker_.method().is_check_due(trial_)) {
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
  subject_.set_pace(pace_of(steps_.empty() ? Step::kPlain : steps_.front()), {});
  before_ = subject_.counters();
  threads_before_ = subject_.profile().threads.size();
}

std::optional<Pair> WholeRuns::complete(Nanoseconds start, Nanoseconds real_time) {
  count_run();
  const Counters after = subject_.counters();
  // A run in which the experiment lapsed is made again.
  if (steps_.empty() || after.lapses != before_.lapses) return std::nullopt;
  const ThreadTotals totals = after.totals.since(before_.totals);
  const Nanoseconds virtual_time = from_seconds(to_seconds(real_time) / pace_of(steps_.front()).dilation());
  windows_[steps_.front()] = {.start = start,
                              .real_time = real_time,
                              .delay = std::max(Nanoseconds{}, real_time - virtual_time),
                              .in_target = totals.in_target,
                              .readings = {{.point = point_, .visits = 1, .virtual_time = virtual_time}}};
  checker_.method().observe_window(totals, 1, usual_time_);
  steps_.pop_front();
  return steps_.empty() ? std::optional(end_trial()) : std::nullopt;
}

Pair WholeRuns::end_trial() {
  const Window& control = windows_[Step::kControl];
  if (windows_.contains(Step::kPlain)) {
    CheckWindows check{.plain = windows_[Step::kPlain],
                       .may_meet_unseen = has_several(std::span(subject_.profile().threads).subspan(threads_before_))};
    if (windows_.contains(Step::kSlowed)) check.slowed = windows_[Step::kSlowed];
    checker_.add(trial_, method_, control, check, usual_time_);
  }
  return subject_.profile().pairs.emplace_back(Pair{.target = trial_.target,
                                                    .speedup = trial_.speedup,
                                                    .role = trial_.role,
                                                    .grain = method_.level(),
                                                    .baseline = control,
                                                    .experiment = windows_[Step::kExperiment]});
}

}  // namespace causal::experiments
