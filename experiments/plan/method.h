// How finely the experiments stretch, and when they check themselves.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "experiments/plan/chill.h"
#include "experiments/plan/planner.h"
#include "libcausal/speedup/paces.h"

namespace causal::experiments {

/// In percent. A program with time to spare gets a small slowdown, which does not use that time up.
constexpr int kUsualSlowdown = 50;
constexpr int kSlowdownWithinSlack = 15;

/// The sum of the threads' counters over some time.
struct ThreadTotals {
  Nanoseconds in_target{};
  Nanoseconds running{};
  Nanoseconds fine_tick_cost{};
  std::uint64_t fine_ticks = 0;
  std::uint64_t yields = 0;
  std::uint64_t outside_waits = 0;
  std::uint64_t untimed_contention = 0;
  Nanoseconds forced_turns{};

  ThreadTotals& operator+=(const ThreadTotals& more);
  /// Never negative, whatever the program has written over the counters.
  [[nodiscard]] ThreadTotals since(const ThreadTotals& earlier) const;
};

/// Pauses at calls serve most programs. Threads that meet with no call need fine ticks, which make the program several
/// times slower, so those begin only on evidence. They never end: coarser pairs are superseded.
class Method {
 public:
  /// What a fine tick costs on this machine. The threads' own figures then refine the `whole`.
  void set_tick_cost(Nanoseconds whole, Nanoseconds hidden);

  /// Rises from 0, with no fine ticks.
  [[nodiscard]] int level() const { return level_; }
  [[nodiscard]] speedup::Grain grain() const;

  [[nodiscard]] protocol::Pace control_pace(int speedup) const;
  [[nodiscard]] protocol::Pace experiment_pace(int speedup) const;
  /// Fine ticks cannot come alone, so with them a slowdown is made on top of the control window. Not so one within the
  /// program's slack, which the control window has used up.
  [[nodiscard]] bool slows_plain_program(int slowdown) const { return level_ == 0 || slowdown == kSlowdownWithinSlack; }
  [[nodiscard]] protocol::Pace slowdown_pace(int slowdown, int speedup) const;

  /// For the paces that follow.
  void set_target_is_wait(bool is_wait) { target_is_wait_ = is_wait; }
  [[nodiscard]] Chill& chill() { return chill_; }

  /// Threads are known to meet with no call. `interval` is the usual time between visits.
  void begin_fine_ticks(Nanoseconds interval);
  void observe_window(const ThreadTotals& totals, std::uint64_t visits, Nanoseconds interval);
  /// The flags say whether finer ticks might catch what has escaped at any point, and at one of latency.
  void observe_control(const Pair& check, std::span<const Point> points, bool can_refine, bool can_refine_latency,
                       Nanoseconds interval);

  /// Threads contend for a lock whose turns are too short to stretch. Finer ticks would only part them further.
  [[nodiscard]] bool sees_hot_lock() const { return sees_hot_lock_; }

  /// Call once for each trial.
  bool is_check_due(const Trial& trial);
  [[nodiscard]] bool wants_slowdown(const Trial& trial) const { return trial.role == Role::kConfirm || is_off_; }

 private:
  [[nodiscard]] protocol::Pace with_chill(protocol::Pace pace, int speedup) const;
  void set_period(Nanoseconds period);

  int level_ = 0;
  Nanoseconds period_{};
  Nanoseconds tick_cost_{};
  Nanoseconds hidden_tick_cost_{};
  std::vector<Pair> controls_;
  Nanoseconds time_observed_{};
  Nanoseconds forced_turns_{};
  Chill chill_;
  bool target_is_wait_ = false;
  bool sees_hot_lock_ = false;
  bool is_off_ = false;
  bool is_in_doubt_ = true;
  int trials_since_check_ = 0;
};

}  // namespace causal::experiments
