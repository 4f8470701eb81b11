#include "experiments/engine/pair_runner.h"

#include <algorithm>

namespace causal::experiments {
namespace {

using namespace std::chrono_literals;

/// Long enough for a first idea of the rate and of the hot code.
constexpr Nanoseconds kShortestWatch = 40ms;
/// A point with a longer interval would make windows longer than they need be.
constexpr Nanoseconds kComfortableInterval = 5ms;
constexpr std::size_t kLatenciesPerReading = 512;
/// A program gets this many times as long to catch up as it was stretched. That serves one that is 80% busy.
constexpr int kLongestCatchUp = 4;

double slowness_of(const protocol::Pace& pace) { return std::max(pace.dilation(), 1.0 + pace.added_to_target); }

/// Threads that make calls more often than fine ticks would come pause as finely as they can already.
bool runs_long_between_calls(const WindowLoad& load) {
  Nanoseconds all{};
  Nanoseconds in_long_runs{};
  for (const auto& [tid, thread] : load.threads) {
    all += thread.work;
    if (thread.between_calls > thread.calls * 2 * Nanoseconds(speedup::kShortestFinePeriod))
      in_long_runs += thread.between_calls;
  }
  return in_long_runs >= speedup::kLeastLongShare * all;
}

}  // namespace

bool PairRunner::await_progress() {
  if (interval_ && points_considered_ == subject_.profile().points.size()) return true;
  subject_.wait(5ms);
  subject_.catch_up();
  const Counters counters = subject_.counters();
  constexpr auto kVisits = &Counters::OfPoint::visits;
  const bool has_moved = watch_ && !std::ranges::equal(counters.points, watch_->counters.points, {}, kVisits, kVisits);
  // The watch starts with a visit, so that neither start-up nor a pause counts into the rate.
  if (!watch_ || subject_.is_warming_up() || (!watch_has_begun_ && has_moved)) {
    watch_has_begun_ = watch_ && !subject_.is_warming_up();
    watch_ = {subject_.now(), counters};
    if (watch_has_begun_) subject_.begin_measuring();
    return false;
  }
  if (!watch_has_begun_ || subject_.now() < watch_->since + kShortestWatch || !has_moved) return false;
  choose_primary(*watch_, counters);
  if (interval_) watch_.reset(), watch_has_begun_ = false;
  return interval_.has_value();
}

/// The slowest point that is frequent enough, since a window must hold visits of as many points as it can.
void PairRunner::choose_primary(const Watch& watch, const Counters& counters) {
  interval_.reset();
  baselines_seen_ = 0;
  points_considered_ = counters.points.size();
  busy_threads_ = std::ranges::count_if(counters.threads, [](const auto& thread) { return thread.second.work > 1ms; });
  const std::vector<Counters::OfPoint>& before = watch.counters.points;
  for (PointId point = 0; point < counters.points.size(); ++point) {
    const std::uint64_t visits = counters.points[point].visits - (point < before.size() ? before[point].visits : 0);
    if (visits == 0) continue;
    const Nanoseconds interval = (subject_.now() - watch.since) / visits;
    const bool is_better =
        !interval_ || (*interval_ > kComfortableInterval ? interval < *interval_
                                                         : interval <= kComfortableInterval && interval > *interval_);
    if (!is_better) continue;
    primary_ = point;
    interval_ = std::max(interval, 1ns);
  }
  if (!interval_) return;
  const ThreadTotals totals = counters.totals.since(watch.counters.totals);
  const Nanoseconds time = subject_.now() - watch.since;
  slack_ = {};
  slack_.observe_plain(totals.outside_waits, time / *interval_, time);
  checker_.method().observe_window(totals, time / *interval_, *interval_);
}

std::optional<PairRunner::Edge> PairRunner::await_edge(std::uint64_t number, double slowness, Nanoseconds deadline) {
  if (const std::optional<Visit> visit = subject_.await_visit(primary_, number, interval(), slowness, deadline))
    return Edge{*visit, subject_.counters()};
  last_failure_ = subject_.now() > deadline ? DroppedPairs::Cause::kOverBudget : DroppedPairs::Cause::kStall;
  if (subject_.is_live()) interval_.reset();
  return std::nullopt;
}

PairRunner::Measured PairRunner::between(const Edge& first, const Edge& last, double dilation) {
  const Counters& before = first.counters;
  const Counters& after = last.counters;
  const Nanoseconds real_time = last.visit.time - first.visit.time;
  Measured measured{.totals = after.totals.since(before.totals)};
  Window& window = measured.window;
  window = {.start = first.visit.time,
            .real_time = real_time,
            .delay = from_seconds(to_seconds(real_time) * (1 - 1 / dilation)),
            .in_target = measured.totals.in_target};
  const std::deque<EndedRequest> requests = subject_.take_requests();
  for (PointId point = 0; point < before.points.size(); ++point) {
    Reading reading{.point = point,
                    .visits = after.points[point].visits - before.points[point].visits,
                    .virtual_time = std::max(0ns, after.virtual_time - before.virtual_time),
                    .in_flight = std::max(0ns, after.points[point].in_flight - before.points[point].in_flight)};
    if (point == primary_ && subject_.profile().points[point].kind == PointKind::kThroughput) {
      reading.visits = last.visit.number - first.visit.number;
      reading.virtual_time = std::max(0ns, window.real_time - window.delay);
    }
    std::vector<Nanoseconds> latencies;
    for (const EndedRequest& request : requests) {
      if (request.point == point && request.time > window.start && request.time <= last.visit.time)
        latencies.push_back(request.virtual_latency);
    }
    std::ranges::sample(latencies, std::back_inserter(reading.latencies), kLatenciesPerReading, random_);
    window.readings.push_back(std::move(reading));
  }
  measured.load.visits = after.points[primary_].visits - before.points[primary_].visits;
  for (const auto& [tid, earlier] : before.threads) {
    const auto later = after.threads.find(tid);
    if (later == after.threads.end() || later->second.calls < earlier.calls) continue;
    measured.load.threads[tid] = {later->second.work - earlier.work, later->second.calls - earlier.calls,
                                  later->second.between_calls - earlier.between_calls};
  }
  return measured;
}

WindowSize PairRunner::size_for(const protocol::Pace& pace, int washout) {
  const Nanoseconds reaction = subject_.traits().reaction_time;
  if (pace.fine_period == 0) return size_window(*interval_, std::max(latency_, reaction), busy_threads_, washout);
  // Fine ticks give many samples, so their windows need last no longer in real time than others do.
  const double slowness = checker_.method().grain().least_dilation();
  const auto slowed = [=](Nanoseconds time) { return from_seconds(to_seconds(time) * slowness); };
  return size_window(slowed(*interval_), std::max(slowed(latency_), reaction), busy_threads_, washout);
}

/// With room for a rate that falls meanwhile.
Nanoseconds PairRunner::time_for(WindowSize size, double slowness) const {
  constexpr double kRoom = 1.25;
  return from_seconds(kRoom * slowness * to_seconds(interval() * (size.lead_in + size.visits)));
}

bool PairRunner::await_budget(WindowSize size, double slowness) {
  const Nanoseconds needed = time_for(size, slowness);
  last_failure_ = DroppedPairs::Cause::kOverBudget;
  if (needed > budget_.longest(slowness)) return rest(), subject_.wait(20ms), false;
  while (budget_.allowance(subject_.now(), slowness) < needed && subject_.is_live()) rest(), subject_.wait(10ms);
  return true;
}

void PairRunner::set_pace(const protocol::Pace& pace, Nanoseconds unit) {
  subject_.set_pace(pace, unit);
  budget_.note_pace(subject_.now(), slowness_of(pace));
  is_resting_ = pace.is_plain();
}

std::optional<PairRunner::Measured> PairRunner::measure(const protocol::Pace& pace, Setting setting, int washout) {
  const WindowSize size = size_for(pace, washout);
  const double slowness = slowness_of(pace);
  if (!await_budget(size, slowness)) return std::nullopt;
  const Nanoseconds deadline = subject_.now() + budget_.allowance(subject_.now(), slowness);
  const WindowSize start = std::exchange(setting_, setting) == setting ? size_for(pace, 0) : size;
  if (pace.dilates() && stretched_since_ == 0ns) stretched_since_ = subject_.now();
  // A pause that is put off to the end of a long segment could pass the end of a request that makes no call.
  set_pace(pace, subject_.traits().has_bare_latency ? 0ns : interval());
  const Counters now = subject_.counters();
  // The next visit is most likely the first of a bunch. A random few more give each place in it the same chance.
  const std::uint64_t dither = random_() % std::clamp<std::uint64_t>(busy_threads_ / 2, 1, size.visits);
  const std::optional<Edge> first =
      await_edge(now.points[primary_].last_number + start.lead_in + dither, slowness, deadline);
  const std::optional<Edge> last =
      first ? await_edge(first->visit.number + size.visits, slowness, deadline) : std::nullopt;
  if (!last) return std::nullopt;
  last_failure_ = DroppedPairs::Cause::kLapse;
  if (last->counters.lapses != now.lapses) return std::nullopt;
  subject_.wait({});  // For the records of the last requests.
  Measured measured = between(*first, *last, pace.dilation());
  measured.washout = washout;
  return measured;
}

void PairRunner::let_catch_up() {
  const Nanoseconds since = std::exchange(stretched_since_, 0ns);
  if (!has_lost_slack_ || since == 0ns || !slack_.exists()) return;
  rest();
  const Nanoseconds end = subject_.now() + kLongestCatchUp * (subject_.now() - since);
  for (bool is_back = false; !is_back && subject_.is_live() && subject_.now() < end;) {
    const ThreadTotals before = subject_.counters().totals;
    const Nanoseconds look = std::min(end, subject_.now() + std::max<Nanoseconds>(slack_.telling_time(), 2ms));
    while (subject_.now() < look && subject_.wait(std::min<Nanoseconds>(look - subject_.now(), 20ms))) {
    }
    is_back = Slack::is_back_in(subject_.counters().totals.since(before).outside_waits);
  }
}

/// Our work between pairs may have pushed two threads onto one core. The scheduler parts them at a tick, and they then
/// make up for it, which the next window would take for speed.
void PairRunner::let_settle() {
  if (!is_resting_ || !needs_every_core_) return;
  const Nanoseconds end = subject_.now() + 2 * subject_.traits().scheduler_tick;
  while (subject_.now() < end && subject_.wait(end - subject_.now())) {
  }
}

PairRunner::MeasuredCheck PairRunner::measure_check(const Trial& trial, const Method& method) {
  let_catch_up();
  MeasuredCheck windows{.plain = measure({}, {}, 0),
                        .slowdown = has_lost_slack_ ? kSlowdownWithinSlack : kUsualSlowdown};
  if (windows.plain && method.wants_slowdown(trial))
    windows.slowed = measure(method.slowdown_pace(windows.slowdown, trial.speedup), {}, 0);
  return windows;
}

void PairRunner::add_checks(const Trial& trial, const Method& method, const MeasuredCheck& windows,
                            const Measured& control) {
  if (!windows.plain) return;
  const Window& plain = windows.plain->window;
  slack_.observe_plain(windows.plain->totals.outside_waits, windows.plain->load.visits, plain.real_time);
  const auto running = [](const Measured& measured) {
    return Chill::Running{to_seconds(measured.totals.running), static_cast<double>(measured.load.visits)};
  };
  checker_.method().chill().observe(trial.speedup, running(*windows.plain), running(control));
  const auto rate = [](const Measured& measured) {
    return measured.load.visits / to_seconds(measured.window.real_time);
  };
  const double due_rate =
      rate(*windows.plain) * (1 - to_seconds(control.window.delay) / to_seconds(control.window.real_time));
  const bool keeps_rate = slack_.exists() && rate(control) > (rate(*windows.plain) + due_rate) / 2;
  const bool has_slack = keeps_rate || has_lost_slack_;
  if (has_slack) subject_.avoid_scheduler_ticks();
  CheckWindows check{.plain = plain,
                     .slowdown = windows.slowdown,
                     .washout = control.washout,
                     .has_slack = has_slack,
                     .may_meet_unseen = busy_threads_ > 1 && runs_long_between_calls(control.load)};
  if (windows.slowed) check.slowed = windows.slowed->window;
  checker_.add(trial, method, control.window, check, interval());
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

bool PairRunner::can_wait_longer(const Pair& pair) {
  if (!can_lengthen_washout(interval(), pair.washout)) return false;
  const protocol::Pace pace = checker_.method().control_pace(pair.speedup);
  return time_for(size_for(pace, pair.washout + 1), slowness_of(pace)) <= budget_.longest(slowness_of(pace));
}

void PairRunner::judge_backlog(const Pair& pair, const Measured& baseline, const Measured& experiment) {
  Washout& washout = washouts_[pair.target];
  washout.judge.observe(baseline.load, experiment.load);
  // Long windows are dear, so they are for targets whose result will be published.
  if (pair.role != Role::kConfirm) return;
  if (!(subject_.traits().queues_make_no_calls ? washout.judge.sees_backlog_in_work() : washout.judge.sees_backlog()))
    return;
  if (can_wait_longer(pair)) {
    washout = {.level = washout.level + 1};
    return;
  }
  const std::string& name = subject_.profile().targets[pair.target].name;
  subject_.profile().warn(
      {.message = "speeding up " + name +
                  " shifts work between threads for longer than a window lasts, as when a queue "
                  "never settles. Its gain may hold only until that queue is empty or full.\n"
                  "  Bound the queue, or use --repeat with no progress point to measure whole runs.",
       .target = name});
}

std::optional<Pair> PairRunner::run(const Trial& trial) {
  if (!subject_.aim_at(trial.target)) {
    subject_.wait(1ms);
    return std::nullopt;
  }
  while (budget_.is_ahead(subject_.now()) && subject_.is_live()) rest(), subject_.wait(10ms);
  const Method method = checker_.choose_method(*interval_);
  let_settle();
  const int washout = washouts_[trial.target].level;
  const Setting faster = trial.speedup == 0 ? Setting{} : Setting{trial.target, trial.speedup};
  // With a long lead-in, starting as the last pair ended saves one. The order then alternates, which cancels drift too.
  const bool baseline_first = washout > 0 ? setting_ != faster : trial.baseline_first;
  const bool checks = checker_.method().is_check_due(trial);
  MeasuredCheck check;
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
  if (!baseline || !experiment) {
    if (subject_.is_live()) dropped_.drop(last_failure_);
    return std::nullopt;
  }
  subject_.catch_up();
  if (subject_.has_new_code(trial.target)) {
    dropped_.drop(DroppedPairs::Cause::kNewCode);
    return std::nullopt;
  }

  const Pair pair{.target = trial.target,
                  .speedup = trial.speedup,
                  .role = trial.role,
                  .washout = washout,
                  .grain = method.level(),
                  .baseline = baseline->window,
                  .experiment = experiment->window};
  subject_.profile().pairs.push_back(pair);
  dropped_.keep(pair);
  if (interval_) learn_from(pair, *baseline, *experiment);
  if (interval_) add_checks(trial, method, check, *baseline);
  if (has_lost_slack_) let_catch_up();
  return pair;
}

void PairRunner::learn_from(const Pair& pair, const Measured& baseline, const Measured& experiment) {
  note_baseline(pair.baseline);
  needs_every_core_ =
      baseline.totals.running > (subject_.profile().cores - 1) * (pair.baseline.real_time - pair.baseline.delay);
  busy_threads_ =
      std::ranges::count_if(baseline.load.threads, [](const auto& thread) { return thread.second.work > 0ns; });
  for (const Measured* const measured : {&baseline, &experiment})
    checker_.method().observe_window(measured->totals, measured->load.visits, *interval_);
  if (pair.speedup > 0) judge_backlog(pair, baseline, experiment);
}

void PairRunner::rest() {
  if (!is_resting_) set_pace({}, {});
  setting_ = {};
}

}  // namespace causal::experiments
