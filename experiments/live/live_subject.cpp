#include "experiments/live/live_subject.h"

#include <algorithm>

#include "experiments/targets/leads.h"
#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/process/tick_cost.h"

namespace causal::experiments {
namespace {

using namespace std::chrono_literals;

/// What a killed run loses at most, unless one window is longer.
constexpr Nanoseconds kStoreInterval = 250ms;
constexpr Nanoseconds kLongestStoreDelay = 750ms;
constexpr std::size_t kMostRequestsKept = 1 << 16;

wallclock::UsageMeter::Subject subject_of(const program::LiveThread& thread) {
  return {thread.pid, thread.tid, thread.id, thread.started, !thread.is_older};
}

ThreadTotals totals_of(const program::LiveThread& thread) {
  const protocol::ThreadTotals& totals = thread.slot->totals;
  return {program::read_total(totals.in_target),
          program::read_total(totals.between_calls) + program::read_total(totals.in_calls),
          program::read_total(totals.fine_tick_cost),
          totals.fine_ticks.load(),
          totals.yields.load(),
          totals.outside_waits.load(),
          totals.untimed_contention.load(),
          program::read_total(totals.forced_turns)};
}

std::uint64_t code_size(const std::vector<process::TargetClause>& clauses) {
  std::uint64_t size = 0;
  for (const process::TargetClause& clause : clauses) {
    for (const AddressRange& range : clause.code) size += range.end - range.begin;
  }
  return size;
}

}  // namespace

LiveSubject::LiveSubject(const SubjectSettings& options, const RunControl& control)
    : options_(options), control_(control), program_(options.program, protocol::Mode::kExperiment, profile_, control) {
  profile_.origin = Origin::kRun;
  named_.add(options.targets);
  for (const NamedTargets::Entry& entry : named_.entries()) {
    if (!entry.id && (program_.check().all_code_is_known() || entry.misses.has_file()))
      throw Error(NamedTargets::explain_absence(entry));
  }
  writer_.emplace(options.output);
  for (const std::string& notice : writer_->notices()) control.notice(notice);
  program_.ignore_until(options.warmup);
  program_.on_record(
      [this](const process::Record& record, const program::LiveThread& thread) { take_record(record, thread); });
  program_.on_sample([this](const process::Record& record, const Sample& sample) { take_sample(record, sample); });
  program_.defer_naming();
}

void LiveSubject::start() {
  try {
    program_.start();
  } catch (const Error&) {
    has_started_ ? writer_->finish(profile_) : writer_->discard();
    throw;
  }
  has_started_ = is_running_ = true;
}

void LiveSubject::take_record(const process::Record& record, const program::LiveThread& thread) {
  const Nanoseconds time = Nanoseconds(record.header.time) - program_.origin();
  if (record.header.kind == protocol::RecordKind::kThreadStart && !selected_threads_.empty()) select_threads();
  // What such a thread has used so far is read now, to be left out.
  if (record.header.kind == protocol::RecordKind::kThreadStart && thread.is_older)
    usage_.update(subject_of(thread), time, {});
  if (record.header.kind == protocol::RecordKind::kThreadEnd) {
    usage_.end(subject_of(thread), time, record.as<protocol::ThreadEnd>());
    ended_totals_ += totals_of(thread);
    named_.count(record, thread.id);
    // A thread that has only called `exit` stays listed.
    protocol::ThreadTotals& totals = thread.slot->totals;
    totals.in_target = totals.between_calls = totals.in_calls = totals.fine_tick_cost = totals.forced_turns = 0;
    totals.fine_ticks = totals.yields = totals.outside_waits = totals.untimed_contention = 0;
  }
  if (record.header.kind != protocol::RecordKind::kRequest) return;
  const auto span = record.as<protocol::RequestSpan>();
  if (const std::optional<PointId> point = points_.point_at(span.point)) {
    requests_.push_back({time, *point, std::clamp<Nanoseconds>(Nanoseconds(span.virtual_latency), 0ns, time)});
    if (requests_.size() > kMostRequestsKept) requests_.pop_front();
  }
}

void LiveSubject::take_sample(const process::Record& record, const Sample& sample) {
  named_.count(record, sample.thread);
  // The innermost frame is libc's.
  if (sample.activity == Activity::kLock && record.payload.size() > 1 && module_of(record.payload[1]) != kNoModule)
    caveats_.note_lock_wait(program_.symbolizer().frames_at(record.payload[1]).back().function, sample.weight);
  if (sample.activity == Activity::kUser && !record.payload.empty() && spin_finder_.spins_at(record.payload.front()))
    return;
  if (!options_.targets.empty() || !measuring_since_ || sample.time < *measuring_since_) return;
  last_sample_ = std::max(last_sample_, sample.time - *measuring_since_);
  found_.add(record, sample, last_sample_);
}

bool LiveSubject::wait(Nanoseconds longest) {
  if (!is_running_) return false;
  if (longest > 0ns) program_.wait(longest);
  is_running_ = program_.poll();
  if (options_.duration && now() >= options_.warmup + *options_.duration) terminate();
  if (now() >= next_store_ + kLongestStoreDelay) catch_up();
  return is_running_;
}

void LiveSubject::terminate() {
  if (!is_running_ || program_.was_terminated()) return;
  meter_usage();  // A thread that a signal kills sends no totals.
  program_.terminate();
}

void LiveSubject::catch_up() {
  program_.name_samples();
  named_.update();
  if (now() >= next_store_) store();
}

void LiveSubject::meter_usage() {
  std::map<int, Nanoseconds> unseen;
  for (const auto& [tid, thread] : program_.threads()) {
    usage_.update(subject_of(thread), now(),
                  {program::read_total(thread.slot->totals.paused), program::read_total(thread.slot->totals.slept)});
    unseen[tid] = program::read_total(thread.slot->totals.unseen);
    caveats_.note_unseen(std::max(0ns, unseen[tid] - unseen_by_thread_[tid]));
  }
  unseen_by_thread_ = std::move(unseen);
  std::vector<Usage> usage;
  usage_.publish(profile_.elapsed, usage);
  caveats_.note_usage(usage);
  if (!is_warming_up()) profile_.usage.insert(profile_.usage.end(), usage.begin(), usage.end());
}

void LiveSubject::store() {
  meter_usage();
  found_.publish_phases(last_sample_);
  // Pairs on a target that no sample has met would say "no effect" of code that may not even run.
  std::vector<Pair> pairs = std::exchange(held_back_, {});
  std::ranges::move(profile_.pairs, std::back_inserter(pairs));
  profile_.pairs.clear();
  for (Pair& pair : pairs) {
    const auto is_unmet = [&](const NamedTargets::Entry& entry) {
      return entry.id == pair.target && !entry.was_sampled();
    };
    // A step whose command line was made up for the first run never comes again.
    const bool is_gone = options_.targets.empty() && is_process_class(profile_.targets[pair.target].name) &&
                         pair.baseline.in_target + pair.experiment.in_target == 0ns;
    if (is_gone) continue;
    (std::ranges::any_of(named_.entries(), is_unmet) ? held_back_ : profile_.pairs).push_back(std::move(pair));
  }
  if (first_run_) first_run_->take_from(profile_);
  digest_.add(profile_);
  writer_->flush(profile_);
  next_store_ = now() + kStoreInterval;
}

void LiveSubject::begin_measuring() {
  if (measuring_since_) return;
  measuring_since_ = now();
  virtual_start_ = publisher_.virtual_time(monotonic_now());
}

void LiveSubject::keep_first_run() {
  if (has_started_) store();
  first_run_.emplace();
  program_.trace_wakes(true);
}

void LiveSubject::forget_first_run() {
  program_.trace_wakes(false);
  first_run_.reset();
  profile_.wakes.clear();
}

void LiveSubject::offer_leads(Planner& planner) {
  if (!first_run_) return;
  store();
  found_.add_steps(first_run_->samples(), program_.run_time());
  offer_targets(planner, program_.run_time());
  planner.follow(
      choose_leads(profile_, first_run_->critical_path(profile_, program_.started()), first_run_->samples()));
  forget_first_run();
}

void LiveSubject::offer_targets(Planner& planner, Nanoseconds unit) {
  const Nanoseconds span = std::max<Nanoseconds>(1ms, now() - measuring_since_.value_or(0ns));
  for (const NamedTargets::Entry& entry : named_.entries()) {
    if (entry.id) planner.offer(*entry.id, entry.target.kind, to_seconds(entry.time) / to_seconds(now()));
  }
  const Nanoseconds virtual_span = publisher_.virtual_time(monotonic_now()) - virtual_start_;
  found_.offer_to(planner, last_sample_, std::clamp(to_seconds(virtual_span) / to_seconds(span), 0.01, 1.0), unit);
}

TargetId LiveSubject::name_together(const TargetNames& names) {
  const std::vector<std::size_t> indexes = named_.add(names);
  if (indexes.size() > protocol::TargetRanges::kMaxClauses) throw Error("at most 16 targets can be sped up together.");
  // A script or a loader may not have got to the code yet.
  const auto is_missing = [&](std::size_t index) { return !named_.entries()[index].id; };
  while (!program_.check().all_code_is_known() && now() < 2s && std::ranges::any_of(indexes, is_missing) && wait(10ms))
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

std::vector<process::TargetClause> LiveSubject::clauses_of(TargetId target) {
  std::vector<process::TargetClause> clauses;
  for (std::size_t i = 0; i < named_.entries().size(); ++i) {
    const NamedTargets::Entry& entry = named_.entries()[i];
    const bool is_part = joined_.contains(target) && std::ranges::count(joined_[target], i) > 0;
    if (entry.id == target || is_part) clauses.push_back(entry.clause);
  }
  if (!clauses.empty()) return clauses;
  if (std::optional<process::TargetClause> clause = found_.clause_of(target)) clauses.push_back(std::move(*clause));
  return clauses;
}

bool LiveSubject::has_new_code(TargetId target) { return code_size(clauses_of(target)) > aims_[target].code_size; }

bool LiveSubject::aim_at(TargetId target) {
  std::vector<process::TargetClause> clauses = clauses_of(target);
  if (clauses.empty()) return false;
  // Under a new identity, threads forget the shares that they learnt while some of the code was not known.
  Aim& aim = aims_[target];
  if (aim.identity == 0 || code_size(clauses) > aim.code_size) aim = {++last_identity_, code_size(clauses)};
  symbols::Symbolizer& symbolizer = program_.symbolizer();
  for (process::TargetClause& clause : clauses) {
    for (std::vector<AddressRange>* const ranges : {&clause.code, &clause.caller}) {
      if (ranges->empty()) continue;
      *ranges = symbolizer.place(*ranges);
      // A JIT may have thrown all of it away, and an empty list would mean "anywhere".
      if (ranges->empty()) ranges->push_back({});
    }
  }
  has_jvm_ = std::ranges::any_of(program_.modules().ids(), [&](ModuleId module) {
    return symbolizer.interpreter(module) == symbols::Interpreter::kJava;
  });
  if (const auto scope = found_.code().take_scope()) publisher_.set_scope(symbolizer.place(*scope));
  target_is_wait_ = std::ranges::count(clauses, protocol::WaitKind::kNone, &process::TargetClause::only_wait) == 0;
  selected_threads_.clear();
  for (const process::TargetClause& clause : clauses) {
    if (!clause.threads.empty()) selected_threads_.push_back(clause.threads);
  }
  select_threads();
  if (publisher_.set_target(aim.identity, clauses)) return true;
  const std::string& name = profile_.targets[target].name;
  profile_.warn(
      {.message = name + " has more than 65,536 separate pieces of code, too many to speed up.", .target = name});
  return false;
}

void LiveSubject::select_threads() {
  for (const auto& [tid, thread] : program_.threads()) {
    const std::string& name = profile_.threads[thread.id].name;
    thread.slot->selected.store(
        std::ranges::any_of(selected_threads_, [&](const std::string& glob) { return matches_thread(glob, name); }));
  }
}

void LiveSubject::set_pace(const protocol::Pace& pace, Nanoseconds unit) {
  has_stretched_ = has_stretched_ || pace.dilates();
  publisher_.begin(pace, unit, monotonic_now());
}

Traits LiveSubject::traits() const {
  // A thread that makes no calls learns of a new pace only at its next tick.
  return {program_.has_used_perf() ? 0ns : program::scheduler_tick(),
          points_.needs_polling(),
          spin_finder_.spins_much(),
          target_is_wait_,
          has_jvm_,
          program::scheduler_tick()};
}

std::pair<Nanoseconds, Nanoseconds> LiveSubject::fine_tick_cost() {
  const process::TickCost cost = process::measure_tick_cost();
  return {cost.whole, cost.hidden};
}

Counters LiveSubject::counters() {
  const Nanoseconds now = monotonic_now();
  points_.update(now);
  Counters counters{
      .virtual_time = publisher_.virtual_time(now), .totals = ended_totals_, .lapses = publisher_.lapses()};
  for (PointId point = 0; point < points_.size(); ++point)
    counters.points.push_back(
        {points_.totals(point).visits, points_.totals(point).in_flight, points_.raw_count(point)});
  for (const auto& [tid, thread] : program_.threads()) {
    counters.totals += totals_of(thread);
    counters.threads[tid] = {program::read_total(thread.slot->totals.work), thread.slot->totals.calls.load(),
                             program::read_total(thread.slot->totals.between_calls)};
  }
  return counters;
}

std::optional<Visit> LiveSubject::await_visit(PointId point, std::uint64_t number, Nanoseconds interval,
                                              double slowness, Nanoseconds deadline) {
  const Nanoseconds asked = monotonic_now();
  points_.ask_for_visit(point, number);
  const Nanoseconds patience = from_seconds(to_seconds(std::max<Nanoseconds>(500ms, interval * 20)) * slowness);
  interval = std::min<Nanoseconds>(interval, 1s);
  const Nanoseconds near = std::clamp<Nanoseconds>(interval / 4, 500us, 5ms);
  Nanoseconds last_visit = asked;
  for (std::uint64_t count = points_.raw_count(point);;) {
    // Each look takes a core from the program for a moment, so the next is when the visit is due.
    const std::uint64_t left = std::min<std::uint64_t>(number > count ? number - count : 0, 1'000'000'000);
    if (!wait(std::clamp<Nanoseconds>(interval * left - interval / 2, near, 20ms)) || !is_live()) break;
    const Nanoseconds now = monotonic_now();
    if (const auto answer = points_.asked_visit(number, now)) {
      const auto [seen, time] = *answer;
      points_.update(monotonic_now());
      if (seen < number || seen > points_.raw_count(point) || time + 1s < asked || time > monotonic_now()) break;
      return Visit{seen, time - program_.origin()};
    }
    if (std::exchange(count, points_.raw_count(point)) != points_.raw_count(point)) last_visit = now;
    // The visit may have been seen, but the program has then overwritten the answer or the request.
    if (now > (count >= number ? asked : last_visit) + patience || this->now() > deadline) break;
  }
  points_.ask_for_visit(point, 0);
  return std::nullopt;
}

std::span<const Pair> LiveSubject::checks() {
  store();
  return digest_.checks();
}

void LiveSubject::review() {
  program_.name_samples();
  for (const Warning& warning : review_named_targets(named_, !is_running_)) profile_.warn(warning);
  if (!has_stretched_) return;
  for (const Warning& warning : caveats_.warnings()) profile_.warn(warning);
}

StoredProfile LiveSubject::finish() {
  catch_up();
  store();
  review();
  writer_->finish(profile_);
  if (const std::optional<std::string> failure = writer_->failure()) control_.notice(*failure);
  return {program_.status(), writer_->path(), digest_.with_tables_of(profile_)};
}

}  // namespace causal::experiments
