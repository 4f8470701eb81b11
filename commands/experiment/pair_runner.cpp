#include "commands/experiment/pair_runner.h"

#include <algorithm>

#include "libcausal/process/clock.h"

namespace causal {
namespace {

using namespace std::chrono_literals;

/// Long enough for a first idea of the rate and of the hot code.
constexpr Nanoseconds kShortestWatch = 40ms;
/// A point with a longer interval would make windows longer than they need be.
constexpr Nanoseconds kComfortableInterval = 5ms;
constexpr std::size_t kLatenciesPerReading = 512;

}  // namespace

bool PairRunner::await_progress() {
  if (interval_ && points_considered_ == points_.size()) return true;
  lab_.pump(5ms);
  lab_.catch_up();
  points_.update(monotonic_now());
  std::vector<std::uint64_t> visits(points_.size());
  for (PointId point = 0; point < visits.size(); ++point) visits[point] = points_.totals(point).visits;
  // The watch starts with a visit, so that neither start-up nor a pause counts into the rate.
  if (!watch_ || lab_.is_warming_up() || (!watch_has_begun_ && visits != watch_->visits)) {
    watch_has_begun_ = watch_ && !lab_.is_warming_up();
    watch_ = {lab_.now(), std::move(visits)};
    if (watch_has_begun_) lab_.begin_measuring();
    return false;
  }
  if (!watch_has_begun_ || lab_.now() < watch_->since + kShortestWatch || visits == watch_->visits) return false;
  choose_primary(*watch_);
  if (interval_) watch_.reset(), watch_has_begun_ = false;
  return interval_.has_value();
}

/// The slowest point that is frequent enough, since a window must hold visits of as many points as it can.
void PairRunner::choose_primary(const Watch& watch) {
  interval_.reset();
  baselines_seen_ = 0;
  points_considered_ = points_.size();
  busy_threads_ = std::ranges::count_if(lab_.program().threads(),
                                        [](const auto& thread) { return read_total(thread.second.slot->work) > 1ms; });
  for (PointId point = 0; point < points_.size(); ++point) {
    const std::uint64_t visits = points_.totals(point).visits - (point < watch.visits.size() ? watch.visits[point] : 0);
    if (visits == 0) continue;
    const Nanoseconds interval = (lab_.now() - watch.since) / visits;
    const bool is_better =
        !interval_ || (*interval_ > kComfortableInterval ? interval < *interval_
                                                         : interval <= kComfortableInterval && interval > *interval_);
    if (!is_better) continue;
    primary_ = point;
    interval_ = std::max(interval, 1ns);
  }
}

PairRunner::Edge PairRunner::look_around() {
  const Nanoseconds now = monotonic_now();
  points_.update(now);
  Edge edge{.seen_virtual_time = now - global_delay(lab_.parts().shared, now)};
  for (PointId point = 0; point < points_.size(); ++point) edge.points.push_back(points_.totals(point));
  edge.totals = {.in_target = lab_.time_in_target(), .visits = points_.totals(primary_).visits};
  for (const auto& [tid, thread] : lab_.program().threads()) {
    const protocol::ThreadSlot& slot = *thread.slot;
    edge.threads[tid] = {read_total(slot.work), slot.calls.load()};
    edge.totals.asked_sleep += read_total(slot.asked_sleep);
    edge.totals.held += read_total(slot.held);
    edge.totals.lock_waits += slot.lock_waits.load();
    edge.totals.paced_waits += slot.paced_waits.load();
  }
  return edge;
}

std::optional<PairRunner::Edge> PairRunner::await_edge(std::uint64_t visits, int speedup) {
  protocol::Shared& shared = lab_.parts().shared;
  protocol::Edge& edge = shared.points.edge;
  const Nanoseconds asked = monotonic_now();
  edge.point.store(points_.index_of(primary_));
  edge.answered.store(0);
  edge.wanted.store(visits);
  const Nanoseconds patience = std::max<Nanoseconds>(500ms, *interval_ * 20) * 100 / (100 - speedup);
  Nanoseconds last_visit = asked;
  for (std::uint64_t count = points_.raw_count(primary_); edge.answered.load() != visits;) {
    // Each look takes a core from the program for a moment, so the next is when the visit is due.
    const std::uint64_t left = std::min<std::uint64_t>(visits > count ? visits - count : 0, 1'000'000'000);
    const Nanoseconds interval = std::min<Nanoseconds>(*interval_, 1s);
    const Nanoseconds near = std::clamp<Nanoseconds>(interval / 4, 500us, 5ms);
    const bool is_running = lab_.pump(std::clamp<Nanoseconds>(interval * left - interval / 2, near, 20ms));
    const Nanoseconds now = monotonic_now();
    shared.points.watch_edge(now.count(), shared.ledger);
    if (std::exchange(count, points_.raw_count(primary_)) != points_.raw_count(primary_)) last_visit = now;
    // The visit may have been seen, but the program has then overwritten the answer or the request.
    const bool is_lost = count >= visits && now > asked + patience;
    if (!is_running || !lab_.is_live() || now > last_visit + patience || (is_lost && edge.answered.load() != visits)) {
      edge.wanted.store(0);
      if (lab_.is_live()) interval_.reset();
      return std::nullopt;
    }
  }
  Edge found = look_around();
  found.visits = edge.visits;
  found.time = Nanoseconds(edge.time);
  found.delay = Nanoseconds(edge.delay);
  const bool is_sound = found.visits >= visits && found.visits <= points_.raw_count(primary_) &&
                        found.time + 1s >= asked && found.time <= monotonic_now() && found.delay >= 0ns &&
                        found.delay < found.time;
  return is_sound ? std::optional(found) : std::nullopt;
}

PairRunner::Measured PairRunner::between(const Edge& first, const Edge& last) {
  const Nanoseconds origin = lab_.parts().origin;
  Measured measured;
  Window& window = measured.window;
  window = {.start = first.time - origin,
            .real_time = last.time - first.time,
            .delay = std::max(0ns, last.delay - first.delay),
            .in_target = std::max(0ns, last.totals.in_target - first.totals.in_target)};
  for (PointId point = 0; point < first.points.size(); ++point) {
    Reading reading{.point = point,
                    .visits = last.points[point].visits - first.points[point].visits,
                    .virtual_time = std::max(0ns, last.seen_virtual_time - first.seen_virtual_time),
                    .in_flight = std::max(0ns, last.points[point].in_flight - first.points[point].in_flight)};
    if (point == primary_ && lab_.profile().points[point].kind == PointKind::kThroughput) {
      reading.visits = last.visits - first.visits;
      reading.virtual_time = std::max(0ns, window.real_time - window.delay);
    }
    std::vector<Nanoseconds> latencies;
    for (const Laboratory::EndedRequest& request : lab_.requests()) {
      if (request.point == point && request.time > window.start && request.time <= last.time - origin)
        latencies.push_back(request.virtual_latency);
    }
    std::ranges::sample(latencies, std::back_inserter(reading.latencies), kLatenciesPerReading, random_);
    window.readings.push_back(std::move(reading));
  }
  measured.totals = {
      .asked_sleep = std::max(0ns, last.totals.asked_sleep - first.totals.asked_sleep),
      .held = std::max(0ns, last.totals.held - first.totals.held),
      .lock_waits = last.totals.lock_waits - std::min(first.totals.lock_waits, last.totals.lock_waits),
      .paced_waits = last.totals.paced_waits - std::min(first.totals.paced_waits, last.totals.paced_waits),
      .visits = last.totals.visits - first.totals.visits};
  measured.load.visits = measured.totals.visits;
  for (const auto& [tid, before] : first.threads) {
    const auto after = last.threads.find(tid);
    if (after == last.threads.end() || after->second.calls < before.calls) continue;
    measured.load.threads[tid] = {after->second.work - before.work, after->second.calls - before.calls};
  }
  return measured;
}

std::optional<PairRunner::Measured> PairRunner::measure(Setting setting, WindowSize size) {
  const bool is_settled = setting_ == setting;
  if (!is_settled) lab_.set_speedup(setting.speedup);
  setting_ = setting;
  lab_.requests().clear();
  points_.update(monotonic_now());
  // The next visit is most likely the first of a bunch. A random few more give each place in it the same chance.
  const std::uint64_t dither = random_() % std::clamp<std::uint64_t>(busy_threads_ / 2, 1, size.visits);
  const std::uint64_t lead_in = (is_settled ? 1 : size.lead_in) + dither;
  const std::optional<Edge> first = await_edge(points_.raw_count(primary_) + lead_in, setting.speedup);
  const std::optional<Edge> last = first ? await_edge(first->visits + size.visits, setting.speedup) : std::nullopt;
  if (!last) return std::nullopt;
  lab_.pump({});  // For the records of the last requests.
  return between(*first, *last);
}

void PairRunner::note_baseline(const Window& baseline) {
  constexpr int kMemory = 4;
  // The first watch may have seen the program start up.
  baselines_seen_ = std::min(baselines_seen_ + 1, kMemory);
  Nanoseconds latency{};
  for (const Reading& reading : baseline.readings) {
    if (reading.visits == 0) continue;
    latency = std::max(latency, reading.in_flight / static_cast<std::int64_t>(reading.visits));
    if (reading.point != primary_) continue;
    *interval_ += (baseline.real_time / static_cast<std::int64_t>(reading.visits) - *interval_) / baselines_seen_;
    interval_ = std::max(*interval_, 1ns);
  }
  latency_ += (latency - latency_) / kMemory;
}

void PairRunner::judge_backlog(const Pair& pair, const Measured& baseline, const Measured& experiment) {
  Washout& washout = washouts_[pair.target];
  washout.judge.observe(baseline.load, experiment.load);
  // Long windows are dear, so they are for targets whose result will be published.
  if (pair.role != Role::kConfirm || !washout.judge.sees_backlog()) return;
  if (can_lengthen_washout(*interval_, washout.level)) {
    washout = {.level = washout.level + 1};
    return;
  }
  const std::string& name = lab_.profile().targets[pair.target].name;
  lab_.program().warn({.message = "speeding up " + name +
                                  " shifts work between threads for longer than a window lasts, as when a queue "
                                  "never settles. Its gain may hold only until that queue is empty or full.\n"
                                  "  Bound the queue, or use --repeat with no progress point to measure whole runs.",
                       .target = name});
}

std::optional<Pair> PairRunner::run(const Trial& trial) {
  if (!lab_.aim_at(trial.target)) {
    lab_.pump(1ms);
    return std::nullopt;
  }
  const int washout = washouts_[trial.target].level;
  // A thread that makes no calls learns of a new speedup only at its next tick, and pays only at the one after.
  const Nanoseconds reaction = lab_.parts().threads.has_used_perf() ? 0ns : 2 * scheduler_tick();
  const WindowSize size = size_window(*interval_, std::max(latency_, reaction), busy_threads_, washout);
  const Setting plain{trial.target, 0};
  const Setting faster{trial.target, trial.speedup};
  // With a long lead-in, starting as the last pair ended saves one. The order then alternates, which cancels drift too.
  const bool baseline_first =
      washout > 0 && (setting_ == plain || setting_ == faster) ? setting_ == plain : trial.baseline_first;
  std::optional<Measured> baseline;
  std::optional<Measured> experiment;
  auto& first = baseline_first ? baseline : experiment;
  auto& second = baseline_first ? experiment : baseline;
  first = measure(baseline_first ? plain : faster, size);
  if (first) second = measure(baseline_first ? faster : plain, size);
  if (!second || washout == 0) rest();
  if (!second) return std::nullopt;

  const Pair pair{.target = trial.target,
                  .speedup = trial.speedup,
                  .role = trial.role,
                  .washout = washout,
                  .baseline = baseline->window,
                  .experiment = experiment->window};
  lab_.profile().pairs.push_back(pair);
  lab_.caveats().note_pair(pair, primary_, baseline->totals, experiment->totals);
  // A schedule may keep step with the scheduler's ticks, which would then always meet the same code.
  if (lab_.caveats().paces_itself()) lab_.parts().threads.want_perf();
  note_baseline(pair.baseline);
  busy_threads_ =
      std::ranges::count_if(baseline->load.threads, [](const auto& thread) { return thread.second.work > 0ns; });
  if (trial.speedup > 0) judge_backlog(pair, *baseline, *experiment);
  lab_.catch_up();
  return pair;
}

void PairRunner::rest() {
  if (setting_ && setting_->speedup > 0) lab_.set_speedup(0);
  setting_.reset();
}

}  // namespace causal
