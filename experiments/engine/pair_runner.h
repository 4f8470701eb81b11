#pragma once

#include <map>
#include <optional>
#include <random>

#include "experiments/engine/checker.h"
#include "experiments/engine/dropped_pairs.h"
#include "experiments/plan/backlog.h"
#include "experiments/plan/slack.h"
#include "experiments/plan/slowdown_budget.h"
#include "experiments/plan/window_size.h"

namespace causal::experiments {

/// Measures pairs in a running program. Windows begin and end on visits to one point, the primary.
class PairRunner {
 public:
  explicit PairRunner(Subject& subject, SlowdownBudget budget = SlowdownBudget())
      : subject_(subject), checker_(subject), budget_(std::move(budget)) {}

  /// Watches for a short while unless the rate of progress is known. Says whether it then is.
  bool await_progress();
  /// Adds the pair to the profile, and the checks that are due. Nothing if the program ended or stalled first, whatever
  /// the windows showed.
  std::optional<Pair> run(const Trial& trial);
  /// Lets the program run at full speed.
  void rest();

  [[nodiscard]] PointId primary() const { return primary_; }
  /// The usual time between its visits.
  [[nodiscard]] Nanoseconds interval() const { return interval_.value_or(Nanoseconds{}); }

  [[nodiscard]] const DroppedPairs& dropped() const { return dropped_; }

 private:
  /// A visit to the primary point, and everything else as it stood when we heard of it.
  struct Edge {
    Visit visit;
    Counters counters;
  };

  struct Measured {
    Window window;
    WindowLoad load;
    ThreadTotals totals;
    int washout = 0;
  };

  struct Washout {
    int level = 0;
    BacklogJudge judge;
  };

  /// What the queues between threads settle under: plain, control and slowed windows count as no speedup.
  struct Setting {
    TargetId target = 0;
    int speedup = 0;

    friend bool operator==(const Setting&, const Setting&) = default;
  };

  /// The windows of a check that are not those of its trial.
  struct MeasuredCheck {
    std::optional<Measured> plain;
    std::optional<Measured> slowed;
    int slowdown = 0;
  };

  struct Watch {
    Nanoseconds since;
    Counters counters;
  };

  void choose_primary(const Watch& watch, const Counters& counters);
  WindowSize size_for(const protocol::Pace& pace, int washout);
  std::optional<Measured> measure(const protocol::Pace& pace, Setting setting, int washout);
  MeasuredCheck measure_check(const Trial& trial, const Method& method);
  void add_checks(const Trial& trial, const Method& method, const MeasuredCheck& windows, const Measured& control);
  void let_catch_up();
  void let_settle();
  [[nodiscard]] Nanoseconds time_for(WindowSize size, double slowness) const;
  bool await_budget(WindowSize size, double slowness);
  bool can_wait_longer(const Pair& pair);
  void set_pace(const protocol::Pace& pace, Nanoseconds unit);
  std::optional<Edge> await_edge(std::uint64_t number, double slowness, Nanoseconds deadline);
  Measured between(const Edge& first, const Edge& last, double dilation);
  void learn_from(const Pair& pair, const Measured& baseline, const Measured& experiment);
  void note_baseline(const Window& baseline);
  void judge_backlog(const Pair& pair, const Measured& baseline, const Measured& experiment);

  Subject& subject_;
  Checker checker_;
  SlowdownBudget budget_;
  DroppedPairs dropped_;
  DroppedPairs::Cause last_failure_ = DroppedPairs::Cause::kStall;
  std::minstd_rand random_;
  PointId primary_ = 0;
  std::size_t points_considered_ = 0;
  std::optional<Watch> watch_;
  bool watch_has_begun_ = false;
  std::optional<Nanoseconds> interval_;
  int baselines_seen_ = 0;
  Nanoseconds latency_{};
  std::uint64_t busy_threads_ = 0;
  bool needs_every_core_ = false;
  Setting setting_;
  bool is_resting_ = true;
  Slack slack_;
  bool has_lost_slack_ = false;  ///< In the last control window.
  Nanoseconds stretched_since_{};
  std::map<TargetId, Washout> washouts_;
};

}  // namespace causal::experiments
