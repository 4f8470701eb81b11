#include "experiments/plan/method.h"

#include <algorithm>

#include "experiments/checks/self_check.h"

namespace causal::experiments {
namespace {

constexpr Nanoseconds kShortestPeriod(speedup::kShortestFinePeriod);
constexpr int kTrialsPerCheck = 4;
/// Checks come with every trial until they have said whether the method holds, or there are this many.
constexpr std::size_t kChecksToKnow = 8;
constexpr std::size_t kChecksKept = 32;
/// Many locks yield a few times before they sleep. More often than this, threads do their waiting that way.
constexpr Nanoseconds kTimeBetweenCourteousYields = std::chrono::microseconds(50);
/// Fewer events than this in a window say nothing.
constexpr std::uint64_t kTellingCount = 20;

template <class Number>
Number rise(Number from, Number to) {
  return to > from ? to - from : Number{};
}

}  // namespace

ThreadTotals& ThreadTotals::operator+=(const ThreadTotals& more) {
  in_target += more.in_target;
  running += more.running;
  fine_tick_cost += more.fine_tick_cost;
  fine_ticks += more.fine_ticks;
  yields += more.yields;
  outside_waits += more.outside_waits;
  untimed_contention += more.untimed_contention;
  forced_turns += more.forced_turns;
  return *this;
}

ThreadTotals ThreadTotals::since(const ThreadTotals& earlier) const {
  return {rise(earlier.in_target, in_target),
          rise(earlier.running, running),
          rise(earlier.fine_tick_cost, fine_tick_cost),
          rise(earlier.fine_ticks, fine_ticks),
          rise(earlier.yields, yields),
          rise(earlier.outside_waits, outside_waits),
          rise(earlier.untimed_contention, untimed_contention),
          rise(earlier.forced_turns, forced_turns)};
}

speedup::Grain Method::grain() const { return {period_.count(), tick_cost_.count(), hidden_tick_cost_.count()}; }

void Method::set_tick_cost(Nanoseconds whole, Nanoseconds hidden) {
  if (tick_cost_ == Nanoseconds{}) tick_cost_ = whole;
  hidden_tick_cost_ = hidden;
}

protocol::Pace Method::with_chill(protocol::Pace pace, int speedup) const {
  // Threads that need fine ticks spin, so their CPU time says nothing of their caches.
  if (target_is_wait_ && level_ == 0)
    pace.chill = static_cast<float>(std::min(chill_.at(speedup), pace.dilation() / speedup::kLeastDilation - 1));
  return pace;
}

protocol::Pace Method::control_pace(int speedup) const {
  return speedup == 0 ? protocol::Pace{} : with_chill(speedup::control_pace(speedup / 100.0, grain()), speedup);
}

protocol::Pace Method::experiment_pace(int speedup) const {
  return speedup == 0 ? protocol::Pace{} : with_chill(speedup::experiment_pace(speedup / 100.0, grain()), speedup);
}

protocol::Pace Method::slowdown_pace(int slowdown, int speedup) const {
  const double target_time = 1 + slowdown / 100.0;
  if (slows_plain_program(slowdown)) return speedup::pace_of(1, target_time, {});
  return speedup::pace_of(control_pace(speedup).dilation(), target_time, grain());
}

void Method::set_period(Nanoseconds period) {
  ++level_;
  period_ = period;
  controls_.clear();
  is_off_ = false;
  is_in_doubt_ = true;
}

void Method::begin_fine_ticks(Nanoseconds interval) {
  if (level_ > 0) return;
  set_period(
      std::clamp(interval / speedup::kFineTicksPerVisit, kShortestPeriod, Nanoseconds(speedup::kLongestFinePeriod)));
}

void Method::observe_window(const ThreadTotals& totals, std::uint64_t visits, Nanoseconds interval) {
  const std::uint64_t courteous_yields = visits * interval / kTimeBetweenCourteousYields;
  if (totals.yields > std::max(courteous_yields, kTellingCount)) begin_fine_ticks(interval);
  // An interpreter takes its lock from a thread with no call. That is milliseconds apart, so any fine ticks will do.
  time_observed_ += visits * interval;
  forced_turns_ += totals.forced_turns;
  if (level_ == 0 && forced_turns_ > speedup::kLeastLongShare * time_observed_)
    set_period(Nanoseconds(speedup::kLongestFinePeriod));
  sees_hot_lock_ = totals.untimed_contention > kTellingCount;
  if (totals.fine_ticks < kTellingCount) return;
  const Nanoseconds cost(static_cast<std::int64_t>(totals.fine_tick_cost.count() / totals.fine_ticks));
  tick_cost_ = (tick_cost_ + std::min(cost, Nanoseconds(speedup::kLongestWake))) / 2;
}

void Method::observe_control(const Pair& check, std::span<const Point> points, bool can_refine, bool can_refine_latency,
                             Nanoseconds interval) {
  if (check.grain != level_) return;
  controls_.push_back(check);
  if (controls_.size() > kChecksKept) controls_.erase(controls_.begin());
  is_off_ = is_in_doubt_ = false;
  for (PointId point = 0; point < points.size(); ++point) {
    Witnesses witnesses = hear_witnesses(controls_, check.target, level_, point, main_metric(points[point].kind));
    if (is_off(witnesses)) {
      is_off_ = true;
      can_refine = can_refine || (can_refine_latency && points[point].kind == PointKind::kLatency);
    }
    if (witnesses.control) witnesses.control->interval.reset();
    is_in_doubt_ = is_in_doubt_ || !witnesses.control || is_off(witnesses);
  }
  is_in_doubt_ = is_in_doubt_ && controls_.size() < kChecksToKnow;
  if (!is_off_ || !can_refine) return;
  if (level_ == 0) return begin_fine_ticks(interval);
  if (period_ >= 2 * kShortestPeriod) set_period(kShortestPeriod);
}

bool Method::is_check_due(const Trial& trial) {
  const bool is_due = is_in_doubt_ || is_off_ || ++trials_since_check_ >= kTrialsPerCheck;
  if (!is_due || trial.speedup == 0) return false;
  trials_since_check_ = 0;
  return true;
}

}  // namespace causal::experiments
