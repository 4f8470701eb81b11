#include "commands/experiment/whole_runs.h"

#include "libcausal/process/clock.h"

namespace causal {

WholeRuns::WholeRuns(Laboratory& lab) : lab_(lab) {
  PointMeter& points = lab.parts().points;
  point_ = points.point_at(points.add(kWholeRunPoint)).value_or(0);
  lab.begin_measuring();
  count_run();
}

void WholeRuns::count_run() {
  lab_.profile().progress.push_back({.point = point_, .time = lab_.profile().elapsed, .visits = 1});
}

void WholeRuns::prepare(Planner& planner) {
  if (!first_) {
    lab_.offer_targets(planner, lab_.program().run_time());
    trial_ = lab_.is_warming_up() ? std::nullopt : planner.next();
    if (trial_ && !lab_.aim_at(trial_->target)) trial_.reset();
  }
  const bool is_baseline = !trial_ || trial_->baseline_first != first_.has_value();
  lab_.set_speedup(is_baseline ? 0 : trial_->speedup);
  delay_before_ = global_delay(lab_.parts().shared, monotonic_now());
  in_target_before_ = lab_.time_in_target();
}

std::optional<Pair> WholeRuns::complete() {
  count_run();
  if (!trial_) return std::nullopt;
  const ProcessTree& tree = *lab_.parts().tree;
  Window window{.start = tree.started() - lab_.parts().origin,
                .real_time = lab_.program().run_time(),
                .in_target = std::max(Nanoseconds{}, lab_.time_in_target() - in_target_before_)};
  window.delay =
      std::clamp(global_delay(lab_.parts().shared, *tree.ended()) - delay_before_, Nanoseconds{}, window.real_time);
  window.readings = {{.point = point_, .visits = 1, .virtual_time = window.real_time - window.delay}};
  if (!first_) {
    first_ = window;
    return std::nullopt;
  }
  Pair pair{.target = trial_->target,
            .speedup = trial_->speedup,
            .role = trial_->role,
            .baseline = *first_,
            .experiment = window};
  if (!trial_->baseline_first) std::swap(pair.baseline, pair.experiment);
  first_.reset();
  lab_.profile().pairs.push_back(pair);
  lab_.caveats().note_pair(pair, point_, {.visits = 1}, {.visits = 1});
  return pair;
}

}  // namespace causal
