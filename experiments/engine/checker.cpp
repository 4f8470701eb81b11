#include "experiments/engine/checker.h"

namespace causal::experiments {

Method Checker::choose_method(Nanoseconds interval) {
  method_.set_target_is_wait(subject_.traits().target_is_wait);
  if (subject_.traits().spins) method_.begin_fine_ticks(interval);
  if (method_.level() > 0) {
    const auto [whole, hidden] = subject_.fine_tick_cost();
    method_.set_tick_cost(whole, hidden);
  }
  return method_;
}

void Checker::add(const Trial& trial, const Method& method, const Window& control, const CheckWindows& windows,
                  Nanoseconds interval) {
  Profile& profile = subject_.profile();
  if (windows.slowed) {
    profile.checks.push_back({.target = trial.target,
                              .speedup = windows.slowdown,
                              .role = Role::kSlowdown,
                              .grain = method.level(),
                              .baseline = method.slows_plain_program(windows.slowdown) ? windows.plain : control,
                              .experiment = *windows.slowed});
  }
  const Pair check{.target = trial.target,
                   .speedup = trial.speedup,
                   .role = Role::kControl,
                   .washout = windows.washout,
                   .grain = method.level(),
                   .escape = subject_.likeliest_escape(windows.has_slack, method_.sees_hot_lock()),
                   .baseline = windows.plain,
                   .experiment = control};
  profile.checks.push_back(check);
  const bool is_among_threads = check.escape == Escape::kUnknown || check.escape == Escape::kUnseenWaits;
  // Coz's latency counters are meetings with us, which make no call either.
  method_.observe_control(check, profile.points, windows.may_meet_unseen && is_among_threads,
                          subject_.traits().has_bare_latency, interval);
}

}  // namespace causal::experiments
