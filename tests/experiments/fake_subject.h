#pragma once

#include <random>
#include <utility>

#include "experiments/engine/subject.h"

namespace causal::experiments {

/// One thread on a simulated clock. A unit of its work is a millisecond: 60% in the target, and the rest outside it.
class FakeSubject final : public Subject {
 public:
  static constexpr Nanoseconds kUnit = std::chrono::milliseconds(1);
  static constexpr double kTargetShare = 0.6;

  double unit_size = 1;
  double escaping_share = 0;  ///< Of a unit: a part outside the target that no pace reaches.
  Nanoseconds ends_at = Nanoseconds::max();
  Nanoseconds stalls_at = Nanoseconds::max();
  Nanoseconds warm_at{};
  Nanoseconds scheduler_tick{};
  bool lapses_in_experiments = false;
  bool is_compiled_again = false;
  protocol::Pace pace;
  std::vector<Nanoseconds> visit_times;

  [[nodiscard]] Nanoseconds unit_time() const {
    const double rest = (1 - kTargetShare - escaping_share) * (1 + pace.added_to_rest);
    return from_seconds(to_seconds(kUnit) * unit_size *
                        (kTargetShare * (1 + pace.added_to_target) + rest + escaping_share));
  }

  [[nodiscard]] Nanoseconds now() const override { return now_; }
  bool wait(Nanoseconds longest) override {
    for (const Nanoseconds end = now_ + longest; now_ < end;) do_unit();
    return is_live();
  }
  [[nodiscard]] bool is_live() const override { return now_ < ends_at; }
  [[nodiscard]] bool is_warming_up() const override { return now_ < warm_at; }
  void catch_up() override {}
  Counters counters() override { return counters_; }
  std::optional<Visit> await_visit(PointId /*point*/, std::uint64_t number, Nanoseconds /*interval*/,
                                   double /*slowness*/, Nanoseconds deadline) override {
    while (counters_.points[0].last_number < number) {
      if (!is_live() || now_ >= stalls_at || now_ > deadline) return std::nullopt;
      do_unit();
    }
    return Visit{counters_.points[0].last_number, now_};
  }
  std::deque<EndedRequest> take_requests() override { return {}; }
  [[nodiscard]] Traits traits() const override { return {.scheduler_tick = scheduler_tick}; }
  bool aim_at(TargetId target) override { return target == 0; }
  bool has_new_code(TargetId /*target*/) override { return std::exchange(is_compiled_again, false); }
  void set_pace(const protocol::Pace& next, Nanoseconds /*unit*/) override { pace = next; }
  void begin_measuring() override {}
  void avoid_scheduler_ticks() override {}
  std::pair<Nanoseconds, Nanoseconds> fine_tick_cost() override { return {}; }
  Escape likeliest_escape(bool /*has_slack*/, bool /*has_hot_lock*/) override { return Escape::kQuota; }
  Profile& profile() override { return profile_; }

 private:
  void do_unit() {
    const Nanoseconds time = unit_time() + Nanoseconds(jitter_() % 10'000);
    now_ += time;
    counters_.virtual_time += from_seconds(to_seconds(time) / pace.dilation());
    if (now_ >= stalls_at) return;
    visit_times.push_back(now_);
    counters_.points[0].last_number = ++counters_.points[0].visits;
    counters_.totals.in_target += from_seconds(to_seconds(kUnit) * kTargetShare);
    counters_.totals.running += from_seconds(to_seconds(kUnit) * unit_size);
    if (lapses_in_experiments && pace.dilates()) ++counters_.lapses;
  }

  Nanoseconds now_{};
  Counters counters_{.points = {{}}};
  std::minstd_rand jitter_;
  Profile profile_{.origin = Origin::kRun, .points = {{"unit"}}, .targets = {{.name = "a.c:1"}}};
};

}  // namespace causal::experiments
