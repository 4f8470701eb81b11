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
/// A program gets this many times as long to catch up as it was stretched. That serves one that is 80% busy.
constexpr int kLongestCatchUp = 4;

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
    watch_ = {lab_.now(), std::move(visits), lab_.thread_totals()};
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
  busy_threads_ = std::ranges::count_if(
      lab_.program().threads(), [](const auto& thread) { return read_total(thread.second.slot->totals.work) > 1ms; });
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
  if (!interval_) return;
  const ThreadTotals totals = lab_.thread_totals().since(watch.totals);
  const Nanoseconds time = lab_.now() - watch.since;
  slack_ = {};
  slack_.observe_plain(totals.outside_waits, time / *interval_, time);
  lab_.method().observe_window(totals, time / *interval_, *interval_);
}

PairRunner::Edge PairRunner::look_around() {
  const Nanoseconds now = monotonic_now();
  points_.update(now);
  Edge edge{.seen_virtual_time = now - virtual_lag(lab_.parts().shared, now),
            .totals = lab_.thread_totals(),
            .lapses = lab_.parts().lapses};
  for (PointId point = 0; point < points_.size(); ++point) edge.points.push_back(points_.totals(point));
  for (const auto& [tid, thread] : lab_.program().threads())
    edge.threads[tid] = {read_total(thread.slot->totals.work), thread.slot->totals.calls.load()};
  return edge;
}

std::optional<PairRunner::Edge> PairRunner::await_edge(std::uint64_t visits, double slowness) {
  protocol::Shared& shared = lab_.parts().shared;
  protocol::Edge& edge = shared.points.edge;
  const Nanoseconds asked = monotonic_now();
  edge.point.store(points_.index_of(primary_));
  edge.answered.store(0);
  edge.wanted.store(visits);
  const Nanoseconds patience = from_seconds(to_seconds(std::max<Nanoseconds>(500ms, *interval_ * 20)) * slowness);
  Nanoseconds last_visit = asked;
  for (std::uint64_t count = points_.raw_count(primary_); edge.answered.load() != visits;) {
    // Each look takes a core from the program for a moment, so the next is when the visit is due.
    const std::uint64_t left = std::min<std::uint64_t>(visits > count ? visits - count : 0, 1'000'000'000);
    const Nanoseconds interval = std::min<Nanoseconds>(*interval_, 1s);
    const Nanoseconds near = std::clamp<Nanoseconds>(interval / 4, 500us, 5ms);
    const bool is_running = lab_.pump(std::clamp<Nanoseconds>(interval * left - interval / 2, near, 20ms));
    const Nanoseconds now = monotonic_now();
    shared.points.watch_edge(now.count());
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
  const bool is_sound = found.visits >= visits && found.visits <= points_.raw_count(primary_) &&
                        found.time + 1s >= asked && found.time <= monotonic_now();
  return is_sound ? std::optional(found) : std::nullopt;
}

PairRunner::Measured PairRunner::between(const Edge& first, const Edge& last, double dilation) {
  const Nanoseconds origin = lab_.parts().origin;
  Measured measured{.totals = last.totals.since(first.totals)};
  Window& window = measured.window;
  window = {.start = first.time - origin,
            .real_time = last.time - first.time,
            .delay = from_seconds(to_seconds(last.time - first.time) * (1 - 1 / dilation)),
            .in_target = measured.totals.in_target};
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
  measured.load.visits = last.points[primary_].visits - first.points[primary_].visits;
  for (const auto& [tid, before] : first.threads) {
    const auto after = last.threads.find(tid);
    if (after == last.threads.end() || after->second.calls < before.calls) continue;
    measured.load.threads[tid] = {after->second.work - before.work, after->second.calls - before.calls};
  }
  return measured;
}

WindowSize PairRunner::size_for(const protocol::Pace& pace, int washout) const {
  // A thread that makes no calls learns of a new pace only at its next tick.
  const Nanoseconds reaction = lab_.parts().threads.has_used_perf() ? 0ns : scheduler_tick();
  if (pace.fine_period == 0) return size_window(*interval_, std::max(latency_, reaction), busy_threads_, washout);
  // Fine ticks give many samples, so their windows need last no longer in real time than others do.
  const double slowness = lab_.method().grain().least_dilation();
  const auto slowed = [=](Nanoseconds time) { return from_seconds(to_seconds(time) * slowness); };
  return size_window(slowed(*interval_), std::max(slowed(latency_), reaction), busy_threads_, washout);
}

std::optional<PairRunner::Measured> PairRunner::measure(const protocol::Pace& pace, Setting setting, int washout) {
  const WindowSize size = size_for(pace, washout);
  const WindowSize start = std::exchange(setting_, setting) == setting ? size_for(pace, 0) : size;
  if (pace.dilates() && stretched_since_ == 0ns) stretched_since_ = lab_.now();
  // A pause that is put off to the end of a long segment could pass the end of a request that makes no call.
  lab_.set_pace(pace, points_.needs_polling() ? 0ns : *interval_);
  is_resting_ = pace.is_plain();
  lab_.requests().clear();
  points_.update(monotonic_now());
  // The next visit is most likely the first of a bunch. A random few more give each place in it the same chance.
  const std::uint64_t dither = random_() % std::clamp<std::uint64_t>(busy_threads_ / 2, 1, size.visits);
  const double slowness = std::max(pace.dilation(), 1.0 + pace.added_to_target);
  const std::uint64_t lapses = lab_.parts().lapses;
  const std::optional<Edge> first = await_edge(points_.raw_count(primary_) + start.lead_in + dither, slowness);
  const std::optional<Edge> last = first ? await_edge(first->visits + size.visits, slowness) : std::nullopt;
  if (!last || last->lapses != lapses) return std::nullopt;
  lab_.pump({});  // For the records of the last requests.
  return between(*first, *last, pace.dilation());
}

void PairRunner::let_catch_up() {
  const Nanoseconds since = std::exchange(stretched_since_, 0ns);
  if (!has_lost_slack_ || since == 0ns || !slack_.exists()) return;
  rest();
  const Nanoseconds end = lab_.now() + kLongestCatchUp * (lab_.now() - since);
  for (bool is_back = false; !is_back && lab_.is_live() && lab_.now() < end;) {
    const ThreadTotals before = lab_.thread_totals();
    const Nanoseconds look = std::min(end, lab_.now() + std::max<Nanoseconds>(slack_.telling_time(), 2ms));
    while (lab_.now() < look && lab_.pump(std::min<Nanoseconds>(look - lab_.now(), 20ms))) {
    }
    is_back = Slack::is_back_in(lab_.thread_totals().since(before).outside_waits);
  }
}

PairRunner::CheckWindows PairRunner::measure_check(const Trial& trial, const Method& method) {
  let_catch_up();
  CheckWindows windows{.plain = measure({}, {}, 0),
                       .slowdown = has_lost_slack_ ? kSlowdownWithinSlack : kUsualSlowdown};
  if (windows.plain && method.wants_slowdown(trial))
    windows.slowed = measure(method.slowdown_pace(windows.slowdown, trial.speedup), {}, 0);
  return windows;
}

void PairRunner::add_checks(const Trial& trial, const Method& method, const CheckWindows& windows,
                            const Measured& control) {
  if (!windows.plain) return;
  const Window& plain = windows.plain->window;
  slack_.observe_plain(windows.plain->totals.outside_waits, windows.plain->load.visits, plain.real_time);
  const auto rate = [](const Measured& measured) {
    return measured.load.visits / to_seconds(measured.window.real_time);
  };
  const double due_rate =
      rate(*windows.plain) * (1 - to_seconds(control.window.delay) / to_seconds(control.window.real_time));
  const bool keeps_rate = slack_.exists() && rate(control) > (rate(*windows.plain) + due_rate) / 2;
  // A schedule may keep step with the scheduler's ticks, which would then always meet the same code.
  if (keeps_rate || has_lost_slack_) lab_.parts().threads.want_perf();
  if (windows.slowed)
    lab_.add_slowdown(trial, method.level(), windows.slowdown,
                      method.slows_plain_program(windows.slowdown) ? plain : control.window, windows.slowed->window);
  lab_.add_control(trial, method.level(), plain, control.window, keeps_rate || has_lost_slack_, busy_threads_ > 1,
                   *interval_);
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
    *interval_ += ((baseline.real_time - baseline.delay) / static_cast<std::int64_t>(reading.visits) - *interval_) /
                  baselines_seen_;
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
  // A copy, since what this trial shows must not change it between two windows.
  const Method method = lab_.choose_method(*interval_);
  const int washout = washouts_[trial.target].level;
  const Setting faster = trial.speedup == 0 ? Setting{} : Setting{trial.target, trial.speedup};
  // With a long lead-in, starting as the last pair ended saves one. The order then alternates, which cancels drift too.
  const bool baseline_first = washout > 0 ? setting_ != faster : trial.baseline_first;
  const bool checks = lab_.method().is_check_due(trial);
  CheckWindows check;
  std::optional<Measured> baseline;
  std::optional<Measured> experiment;
  const auto measure_baseline = [&] {
    baseline = measure(method.control_pace(trial.speedup), {}, washout);
    if (baseline) has_lost_slack_ = slack_.is_lost_in(baseline->totals.outside_waits, baseline->load.visits);
    return baseline.has_value();
  };
  if (baseline_first && checks) check = measure_check(trial, method);
  if (interval_ && (!baseline_first || measure_baseline()))
    experiment = measure(method.experiment_pace(trial.speedup), faster, washout);
  if (experiment && !baseline_first && measure_baseline() && checks) check = measure_check(trial, method);
  if (!baseline || !experiment || washout == 0) rest();
  if (!baseline || !experiment) return std::nullopt;

  const Pair pair{.target = trial.target,
                  .speedup = trial.speedup,
                  .role = trial.role,
                  .washout = washout,
                  .grain = method.level(),
                  .baseline = baseline->window,
                  .experiment = experiment->window};
  lab_.profile().pairs.push_back(pair);
  if (interval_) learn_from(pair, *baseline, *experiment);
  if (interval_) add_checks(trial, method, check, *baseline);
  lab_.catch_up();
  if (has_lost_slack_) let_catch_up();
  return pair;
}

void PairRunner::learn_from(const Pair& pair, const Measured& baseline, const Measured& experiment) {
  note_baseline(pair.baseline);
  busy_threads_ =
      std::ranges::count_if(baseline.load.threads, [](const auto& thread) { return thread.second.work > 0ns; });
  for (const Measured* const measured : {&baseline, &experiment})
    lab_.method().observe_window(measured->totals, measured->load.visits, *interval_);
  if (pair.speedup > 0) judge_backlog(pair, baseline, experiment);
}

void PairRunner::rest() {
  if (!std::exchange(is_resting_, true)) lab_.set_pace({});
  setting_ = {};
}

}  // namespace causal
