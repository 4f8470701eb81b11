#pragma once

#include <string>
#include <vector>

#include "libcausal/process/new_names.h"
#include "libcausal/profile/profile.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {

/// Reads the progress points' counters. Times are readings of the monotonic clock.
class PointMeter {
 public:
  struct Totals {
    std::uint64_t visits = 0;
    Nanoseconds in_flight{};  ///< In virtual time.
  };

  PointMeter(protocol::Shared& shared, Profile& profile)
      : shared_(shared), profile_(profile), names_(shared.points.names) {}

  /// A throughput point that we count for the program. Returns its index in shared memory.
  std::uint32_t add(const std::string& name);
  /// The same, for a function or a line that `--progress` names.
  std::uint32_t add_probe(const std::string& name);
  /// From now on the probe reads another counter, as if it had done so since that stood at `start`. False if it is too
  /// late for that: visits that it had counted are in the profile.
  bool redirect(std::uint32_t probe, std::uint32_t counter, std::uint64_t start);
  /// Keeps the probe's visits out of the profile for now, since it may yet be redirected.
  void withhold(std::uint32_t probe, bool is_withheld);
  /// Leaves out what a running program has counted so far.
  void count_from(Nanoseconds now);
  /// Takes in new points and brings `totals` up to date.
  void update(Nanoseconds now);
  /// Adds what happened since the last call to the profile, or drops it.
  void publish(Nanoseconds run_time, bool keep);

  /// A window must begin and end on a visit. This asks whoever first sees that many to write down when; 0 asks for
  /// none.
  void ask_for_visit(PointId point, std::uint64_t count);
  /// The count that was then seen, and the time. Nothing until somebody has seen it.
  std::optional<std::pair<std::uint64_t, Nanoseconds>> asked_visit(std::uint64_t count, Nanoseconds now);

  /// Coz's latency counters carry no times, so the requests in flight must be looked at often and irregularly.
  [[nodiscard]] bool needs_polling() const { return needs_polling_; }

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] const Totals& totals(PointId point) const { return points_[point].totals; }
  [[nodiscard]] std::uint64_t total_visits() const;
  /// The point's counter as it last read.
  [[nodiscard]] std::uint64_t raw_count(PointId point) const { return points_[point].raw_visits; }
  [[nodiscard]] std::optional<PointId> point_at(std::uint32_t index) const;

 private:
  struct State {
    std::uint32_t index = 0;
    std::uint32_t counter = index;
    bool is_withheld = false;
    bool is_in_profile = false;
    std::uint64_t raw_visits = 0;
    std::uint64_t raw_flight = 0;
    std::int64_t polled_in_flight = 0;
    double corrections = 0;
    Totals totals;
    Totals published;
  };

  static Nanoseconds poll_in_flight(State& point, const protocol::PointCounters& counters, Nanoseconds step);

  protocol::Shared& shared_;
  Profile& profile_;
  process::NewNames<decltype(protocol::PointBoard::names)> names_;
  std::vector<State> points_;
  bool needs_polling_ = false;
  Nanoseconds last_real_{};
  Nanoseconds last_virtual_{};
};

}  // namespace causal::program
