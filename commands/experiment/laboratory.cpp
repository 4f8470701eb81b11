#include "commands/experiment/laboratory.h"

#include <algorithm>

#include "libcausal/process/clock.h"
#include "libcausal/process/tick_cost.h"
#include "libcausal/profile/error.h"
#include "libcausal/profile/profile_reader.h"

namespace causal {
namespace {

using namespace std::chrono_literals;

/// What a killed run loses at most, unless one window is longer.
constexpr Nanoseconds kStoreInterval = 250ms;
constexpr Nanoseconds kLongestStoreDelay = 750ms;
constexpr std::size_t kMostChecksKept = 128;
constexpr std::size_t kMostRequestsKept = 1 << 16;

UsageMeter::Subject subject_of(const LiveThread& thread) { return {thread.pid, thread.tid, thread.id, thread.started}; }

ThreadTotals totals_of(const LiveThread& thread) {
  const protocol::ThreadTotals& totals = thread.slot->totals;
  return {read_total(totals.in_target), read_total(totals.fine_tick_cost), totals.fine_ticks.load(),
          totals.yields.load(),         totals.outside_waits.load(),       totals.untimed_contention.load()};
}

}  // namespace

Laboratory::Laboratory(const RunOptions& options, const RunControl& control)
    : options_(options), control_(control), program_(options.program, protocol::Mode::kExperiment, profile_, control) {
  profile_.origin = Origin::kRun;
  named_.add(options.targets);
  for (const NamedTargets::Entry& entry : named_.entries()) {
    if (!entry.id && (parts_.check.all_code_is_known() || entry.misses.has_file()))
      throw Error(NamedTargets::explain_absence(entry));
  }
  writer_.emplace(options.output);
  for (const std::string& notice : writer_->notices()) control.notice(notice);
  program_.ignore_until(options.warmup);
  program_.on_record([this](const Record& record, const LiveThread& thread) { take_record(record, thread); });
  parts_.intake.observe([this](const Record& record, const Sample& sample) { take_sample(record, sample); });
  parts_.defers_samples = true;
}

void Laboratory::start() {
  try {
    program_.start();
  } catch (const Error&) {
    has_started_ ? writer_->finish(profile_) : writer_->discard();
    throw;
  }
  has_started_ = is_running_ = true;
}

void Laboratory::take_record(const Record& record, const LiveThread& thread) {
  const Nanoseconds time = Nanoseconds(record.header.time) - parts_.origin;
  if (record.header.kind == protocol::RecordKind::kThreadStart && !selected_threads_.empty()) select_threads();
  if (record.header.kind == protocol::RecordKind::kThreadEnd) {
    usage_.end(subject_of(thread), time, record.as<protocol::ThreadEnd>());
    ended_totals_ += totals_of(thread);
    // A thread that has only called `exit` stays listed.
    protocol::ThreadTotals& totals = thread.slot->totals;
    totals.in_target = totals.fine_tick_cost = 0;
    totals.fine_ticks = totals.yields = totals.outside_waits = totals.untimed_contention = 0;
  }
  if (record.header.kind != protocol::RecordKind::kRequest) return;
  const auto span = record.as<protocol::RequestSpan>();
  if (const std::optional<PointId> point = parts_.points.point_at(span.point)) {
    requests_.push_back({time, *point, std::clamp<Nanoseconds>(Nanoseconds(span.virtual_latency), 0ns, time)});
    if (requests_.size() > kMostRequestsKept) requests_.pop_front();
  }
}

void Laboratory::take_sample(const Record& record, const Sample& sample) {
  named_.count(record, profile_.threads[sample.thread].name);
  // The innermost frame is libc's.
  if (sample.activity == Activity::kLock && record.payload.size() > 1 && module_of(record.payload[1]) != kNoModule)
    caveats_.note_lock_wait(program_.symbolizer().frames_at(record.payload[1]).back().function, sample.weight);
  if (sample.activity == Activity::kUser && !record.payload.empty() && spin_finder_.spins_at(record.payload.front()))
    return;
  if (!options_.targets.empty() || !measuring_since_ || sample.time < *measuring_since_) return;
  last_sample_ = std::max(last_sample_, sample.time - *measuring_since_);
  found_.add(record, sample, last_sample_);
}

bool Laboratory::pump(Nanoseconds longest) {
  if (!is_running_) return false;
  if (longest > 0ns) program_.wait(longest);
  is_running_ = program_.poll();
  if (options_.duration && now() >= options_.warmup + *options_.duration) terminate();
  if (now() >= next_store_ + kLongestStoreDelay) catch_up();
  return is_running_;
}

void Laboratory::terminate() {
  if (!is_running_ || parts_.terminated_at) return;
  meter_usage();  // A thread that a signal kills sends no totals.
  program_.terminate();
}

void Laboratory::catch_up() {
  parts_.intake.process();
  named_.update();
  if (now() >= next_store_) store();
}

void Laboratory::meter_usage() {
  std::map<int, Nanoseconds> unseen;
  for (const auto& [tid, thread] : program_.threads()) {
    usage_.update(subject_of(thread), now(),
                  {read_total(thread.slot->totals.paused), read_total(thread.slot->totals.slept)});
    unseen[tid] = read_total(thread.slot->totals.unseen);
    caveats_.note_unseen(std::max(0ns, unseen[tid] - unseen_by_thread_[tid]));
  }
  unseen_by_thread_ = std::move(unseen);
  std::vector<Usage> usage;
  usage_.publish(profile_.elapsed, usage);
  caveats_.note_usage(usage);
  if (!is_warming_up()) profile_.usage.insert(profile_.usage.end(), usage.begin(), usage.end());
}

void Laboratory::store() {
  meter_usage();
  found_.publish_phases(last_sample_);
  // What goes to a pipe or a device cannot be read back for the summary.
  if (std::filesystem::is_regular_file(writer_->path())) writer_->flush(profile_);
  next_store_ = now() + kStoreInterval;
}

void Laboratory::begin_measuring() {
  if (measuring_since_) return;
  measuring_since_ = now();
  delay_before_measuring_ = virtual_lag(parts_.shared, monotonic_now());
}

void Laboratory::offer_targets(Planner& planner, Nanoseconds unit) {
  const Nanoseconds span = std::max<Nanoseconds>(1ms, now() - measuring_since_.value_or(0ns));
  for (const NamedTargets::Entry& entry : named_.entries()) {
    if (entry.id) planner.offer(*entry.id, entry.target.kind, to_seconds(entry.time) / to_seconds(now()));
  }
  const Nanoseconds delay = virtual_lag(parts_.shared, monotonic_now()) - delay_before_measuring_;
  found_.offer_to(planner, last_sample_, std::clamp(1 - to_seconds(delay) / to_seconds(span), 0.01, 1.0), unit);
}

TargetId Laboratory::name_together(const TargetNames& names) {
  const std::vector<std::size_t> indexes = named_.add(names);
  if (indexes.size() > protocol::TargetRanges::kMaxClauses) throw Error("at most 16 targets can be sped up together.");
  // A script or a loader may not have got to the code yet.
  const auto is_missing = [&](std::size_t index) { return !named_.entries()[index].id; };
  while (!parts_.check.all_code_is_known() && now() < 2s && std::ranges::any_of(indexes, is_missing) && pump(10ms))
    catch_up();
  Target joined{.kind = TargetKind::kClass};
  for (const std::size_t index : indexes) {
    const NamedTargets::Entry& entry = named_.entries()[index];
    if (!entry.id) throw Error(NamedTargets::explain_absence(entry));
    if (indexes.size() == 1) return *entry.id;
    joined.name += (joined.name.empty() ? "" : " + ") + entry.target.name;
  }
  const TargetId id = intern_target(profile_, joined);
  joined_[id] = indexes;
  return id;
}

bool Laboratory::aim_at(TargetId target) {
  std::vector<TargetClause> clauses;
  for (std::size_t i = 0; i < named_.entries().size(); ++i) {
    const NamedTargets::Entry& entry = named_.entries()[i];
    const bool is_part = joined_.contains(target) && std::ranges::count(joined_[target], i) > 0;
    if (entry.id == target || is_part) clauses.push_back(entry.clause);
  }
  if (clauses.empty()) {
    std::optional<TargetClause> clause = found_.clause_of(target);
    if (!clause) return false;
    clauses.push_back(std::move(*clause));
  }
  if (const auto scope = found_.code().take_scope()) publisher_.set_scope(*scope);
  selected_threads_.clear();
  for (const TargetClause& clause : clauses) {
    if (!clause.threads.empty()) selected_threads_.push_back(clause.threads);
  }
  if (!selected_threads_.empty()) select_threads();
  if (publisher_.set_target(target, clauses)) return true;
  const std::string& name = profile_.targets[target].name;
  program_.warn(
      {.message = name + " has more than 65,536 separate pieces of code, too many to speed up.", .target = name});
  return false;
}

void Laboratory::select_threads() {
  for (const auto& [tid, thread] : program_.threads()) {
    const std::string& name = profile_.threads[thread.id].name;
    thread.slot->selected.store(
        std::ranges::any_of(selected_threads_, [&](const std::string& glob) { return matches_thread(glob, name); }));
  }
}

void Laboratory::set_pace(const protocol::Pace& pace, Nanoseconds unit) {
  has_stretched_ = has_stretched_ || pace.dilates();
  publisher_.begin(pace, unit, monotonic_now());
}

const Method& Laboratory::choose_method(Nanoseconds interval) {
  if (spin_finder_.spins_much()) method_.begin_fine_ticks(interval);
  if (method_.level() > 0) method_.set_tick_cost(measure_tick_cost().whole, measure_tick_cost().hidden);
  return method_;
}

void Laboratory::add_check(const Pair& check) {
  profile_.checks.push_back(check);
  recent_checks_.push_back(check);
  if (recent_checks_.size() > kMostChecksKept) recent_checks_.erase(recent_checks_.begin());
}

void Laboratory::add_control(const Trial& trial, int grain, const Window& plain, const Window& control, bool has_slack,
                             bool has_peers, Nanoseconds interval) {
  const Pair check{.target = trial.target,
                   .speedup = trial.speedup,
                   .role = Role::kControl,
                   .grain = grain,
                   .escape = caveats_.likeliest_escape(parts_.shared, has_slack, method_.sees_hot_lock()),
                   .baseline = plain,
                   .experiment = control};
  add_check(check);
  const bool is_among_threads = check.escape == Escape::kUnknown || check.escape == Escape::kUnseenWaits;
  // Coz's latency counters are meetings with us, which make no call either.
  method_.observe_control(check, profile_.points, has_peers && is_among_threads, parts_.points.needs_polling(),
                          interval);
}

void Laboratory::add_slowdown(const Trial& trial, int grain, int slowdown, const Window& baseline,
                              const Window& slowed) {
  add_check({.target = trial.target,
             .speedup = slowdown,
             .role = Role::kSlowdown,
             .grain = grain,
             .baseline = baseline,
             .experiment = slowed});
}

ThreadTotals Laboratory::thread_totals() const {
  ThreadTotals totals = ended_totals_;
  for (const auto& [tid, thread] : program_.threads()) totals += totals_of(thread);
  return totals;
}

void Laboratory::review() {
  parts_.intake.process();
  for (const Warning& warning : review_named_targets(named_, !is_running_)) program_.warn(warning);
  if (!has_stretched_) return;
  for (const Warning& warning : caveats_.warnings(parts_.shared)) program_.warn(warning);
}

RunResult Laboratory::finish(int status) {
  catch_up();
  meter_usage();
  store();
  review();
  RunResult result{.status = status, .path = writer_->path(), .profile = profile_};
  writer_->finish(profile_);
  if (const std::optional<std::string> failure = writer_->failure()) control_.notice(*failure);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(result.path, ignored) && std::filesystem::file_size(result.path, ignored) > 0) {
    try {
      result.profile = read_profile(result.path);
    } catch (const Error& error) {
      control_.notice(error.what());  // The program's status must come through all the same.
    }
  }
  return result;
}

}  // namespace causal
