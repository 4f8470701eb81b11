#include "libcausal/program/point_meter.h"

#include <algorithm>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/process/shared_memory.h"

namespace causal::program {

std::uint32_t PointMeter::add(const std::string& name) {
  const std::uint32_t index = shared_.points.names.intern(name.c_str(), protocol::kThroughputPoint);
  update(last_real_);
  return index;
}

std::uint32_t PointMeter::add_probe(const std::string& name) {
  const std::uint32_t index = shared_.points.names.intern(name.c_str(), protocol::kProbePoint);
  if (index == protocol::PointBoard::kMaxPoints) throw Error("there is no room for the progress point " + name + ".");
  profile_.points.push_back({.name = name, .is_probe = true});
  points_.push_back({.index = index});
  return index;
}

bool PointMeter::redirect(std::uint32_t probe, std::uint32_t counter, std::uint64_t start) {
  State& point = *std::ranges::find(points_, probe, &State::index);
  point.counter = counter;
  point.raw_visits = start;
  point.published = point.totals;
  return !point.is_in_profile;
}

void PointMeter::withhold(std::uint32_t probe, bool is_withheld) {
  std::ranges::find(points_, probe, &State::index)->is_withheld = is_withheld;
}

void PointMeter::count_from(Nanoseconds now) {
  update(now);
  for (State& point : points_) point.totals = {};
}

/// By Little's law, from the number in flight at either end of a `step` of virtual time.
Nanoseconds PointMeter::poll_in_flight(State& point, const protocol::PointCounters& counters, Nanoseconds step) {
  const auto in_flight = static_cast<std::int64_t>(counters.begins.count.load() - point.raw_visits);
  const std::int64_t before = std::exchange(point.polled_in_flight, std::clamp<std::int64_t>(in_flight, 0, 1 << 24));
  const auto corrections = static_cast<double>(counters.flight_correction.load());
  const double area = corrections - std::exchange(point.corrections, corrections) +
                      static_cast<double>(step.count()) * static_cast<double>(before + point.polled_in_flight) / 2;
  return Nanoseconds(static_cast<std::int64_t>(std::clamp(area, -1e15, 1e15)));
}

void PointMeter::update(Nanoseconds now) {
  for (const auto& entry : names_.take()) {
    if (entry.tag == protocol::kProbePoint) continue;  // Ours are listed already, and others are of earlier profilers.
    profile_.points.push_back(
        {entry.name, entry.tag == protocol::kLatencyPoint ? PointKind::kLatency : PointKind::kThroughput});
    points_.push_back({.index = entry.index});
  }
  const Nanoseconds virtual_now = now - process::virtual_lag(shared_, now);
  const Nanoseconds step = last_real_ == Nanoseconds{} ? Nanoseconds{} : virtual_now - last_virtual_;
  last_real_ = now;
  last_virtual_ = virtual_now;
  for (State& point : points_) {
    const protocol::PointCounters& counters = shared_.points.counters[point.counter];
    const std::uint64_t raw_visits = counters.visits.count.load();
    // No program visits a point this often between two looks, but one that scribbles on the counter may seem to.
    constexpr std::uint64_t kMostVisits = 1ULL << 40;
    const std::uint64_t visits = raw_visits - std::exchange(point.raw_visits, raw_visits);
    point.totals.visits += visits < kMostVisits ? visits : 0;
    if (counters.bare_begins.load() != 0) {
      needs_polling_ = true;
      point.totals.in_flight += poll_in_flight(point, counters, step);
    } else {
      const std::uint64_t flight = counters.flight.read(virtual_now.count());
      point.totals.in_flight +=
          Nanoseconds(protocol::FlightTime::between(std::exchange(point.raw_flight, flight), flight));
    }
  }
}

void PointMeter::publish(Nanoseconds run_time, bool keep) {
  for (PointId id = 0; id < points_.size(); ++id) {
    State& point = points_[id];
    if (keep && point.is_withheld) continue;
    const Totals before = std::exchange(point.published, point.totals);
    const Progress progress{id, run_time, point.totals.visits - before.visits,
                            std::max(Nanoseconds{}, point.totals.in_flight - before.in_flight)};
    if (!keep || (progress.visits == 0 && progress.in_flight == Nanoseconds{})) continue;
    profile_.progress.push_back(progress);
    point.is_in_profile = true;
  }
}

void PointMeter::ask_for_visit(PointId point, std::uint64_t count) {
  protocol::Edge& edge = shared_.points.edge;
  edge.point.store(points_[point].counter);
  edge.answered.store(0);
  edge.wanted.store(count);
}

std::optional<std::pair<std::uint64_t, Nanoseconds>> PointMeter::asked_visit(std::uint64_t count, Nanoseconds now) {
  shared_.points.watch_edge(now.count());
  const protocol::Edge& edge = shared_.points.edge;
  if (edge.answered.load() != count) return std::nullopt;
  return std::pair(edge.visits, Nanoseconds(edge.time));
}

std::uint64_t PointMeter::total_visits() const {
  std::uint64_t visits = 0;
  for (const State& point : points_) visits += point.totals.visits;
  return visits;
}

std::optional<PointId> PointMeter::point_at(std::uint32_t index) const {
  const auto found = std::ranges::find(points_, index, &State::index);
  return found == points_.end() ? std::nullopt : std::optional<PointId>(found - points_.begin());
}

}  // namespace causal::program
