#pragma once

#include <deque>
#include <optional>

#include "experiments/plan/backlog.h"
#include "experiments/plan/method.h"
#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// A visit to a point, by its number since the point was first seen.
struct Visit {
  std::uint64_t number = 0;
  Nanoseconds time{};
};

/// The program's running totals at one moment.
struct Counters {
  struct OfPoint {
    std::uint64_t visits = 0;
    Nanoseconds in_flight{};
    std::uint64_t last_number = 0;  ///< Of the latest `Visit`.
  };

  Nanoseconds virtual_time{};
  std::vector<OfPoint> points;
  std::map<int, ThreadLoad> threads;  ///< Those that live, by tid.
  ThreadTotals totals;                ///< Of those that have ended too.
  std::uint64_t lapses = 0;           ///< How often the program was at full speed when it should not have been.
};

struct EndedRequest {
  Nanoseconds time;
  PointId point;
  Nanoseconds virtual_latency;
};

/// What has been learned about the program that bears on the method.
struct Traits {
  Nanoseconds reaction_time{};    ///< Until every thread has heard of a new pace.
  bool has_bare_latency = false;  ///< Requests begin and end with no call, at Coz's counters.
  bool spins = false;
  bool target_is_wait = false;        ///< The one aimed at has no time on a core.
  bool queues_make_no_calls = false;  ///< Except to sleep or to wake, as in a JVM.
  Nanoseconds scheduler_tick{};
};

/// All that the engine knows of the program under experiment. Times count from the start of its first run.
class Subject {
 public:
  virtual ~Subject() = default;

  [[nodiscard]] virtual Nanoseconds now() const = 0;
  /// Lets `longest` pass at most. False once the program has ended.
  virtual bool wait(Nanoseconds longest) = 0;
  /// Whether it runs on, and has not been told to end.
  [[nodiscard]] virtual bool is_live() const = 0;
  [[nodiscard]] virtual bool is_warming_up() const = 0;
  /// No window is open, so work that takes a core from the program can be done now.
  virtual void catch_up() = 0;

  virtual Counters counters() = 0;
  /// That visit, or the first to be seen after it. Nothing if the program ends or stalls, or at `deadline`. Visits
  /// usually come `interval` apart, and the pace makes that `slowness` times as long at most.
  virtual std::optional<Visit> await_visit(PointId point, std::uint64_t number, Nanoseconds interval, double slowness,
                                           Nanoseconds deadline) = 0;
  /// Those that have ended since the last call.
  virtual std::deque<EndedRequest> take_requests() = 0;
  [[nodiscard]] virtual Traits traits() const = 0;

  /// Takes effect with the next `set_pace`. False if the target's code is not known.
  virtual bool aim_at(TargetId target) = 0;
  /// Whether more of its code has come to light since `aim_at`, as when a JIT has compiled it again.
  virtual bool has_new_code(TargetId target) = 0;
  /// Begins a window. `unit` is the usual time between visits, or zero.
  virtual void set_pace(const protocol::Pace& pace, Nanoseconds unit) = 0;
  /// Progress has begun, so samples count towards targets from now on.
  virtual void begin_measuring() = 0;
  /// A program with a schedule may keep step with the scheduler's ticks, which would then always meet the same code.
  virtual void avoid_scheduler_ticks() = 0;

  /// What a fine tick costs on this machine: in all, and the part of it that a handler cannot time.
  virtual std::pair<Nanoseconds, Nanoseconds> fine_tick_cost() = 0;
  /// What would explain control windows that are off. `has_slack`: it waits less in them, or keeps its rate.
  virtual Escape likeliest_escape(bool has_slack, bool has_hot_lock) = 0;

  /// Pairs, checks and warnings go here.
  virtual Profile& profile() = 0;
};

}  // namespace causal::experiments
