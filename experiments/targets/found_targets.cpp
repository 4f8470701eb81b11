#include "experiments/targets/found_targets.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiments/targets/named_targets.h"
#include "experiments/targets/steps.h"
#include "libcausal/program/code_search.h"

namespace causal::experiments {
namespace {

// Shares of the elapsed time below which a gain could not be told from noise in any usual run.
constexpr double kLeastLineShare = 0.004;
constexpr double kLeastFunctionShare = 0.01;
constexpr double kLeastClassShare = 0.03;
/// The first few samples make large shares of anything.
constexpr double kLeastTime = 2e6;
constexpr std::size_t kMostTargets = 400;
/// Of a target's time, for a part of it to be tried alone.
constexpr double kLeastPartShare = 0.1;
/// Two things that share this much of their time are taken for one.
constexpr double kNearlyAll = 0.9;

double largest(const std::map<Spot*, double>& times) {
  double most = 0;
  for (const auto& [spot, time] : times) most = std::max(most, time);
  return most;
}

/// A JVM has several threads that only wake by the clock.
bool is_interpreters_own(symbols::Symbolizer& symbolizer, std::span<const CodeAddress> stack) {
  bool is_in_interpreter = false;
  for (const CodeAddress address : stack) {
    if (module_of(address) == kNoModule) continue;
    if (std::ranges::any_of(symbolizer.frames_at(address), &Frame::in_scope)) return false;
    is_in_interpreter = is_in_interpreter || symbolizer.interpreter(module_of(address)) != symbols::Interpreter::kNone;
  }
  return is_in_interpreter;
}

/// `worker-3` belongs to `worker-*`.
std::string pool_of(const std::string& thread_name) {
  const std::size_t stem = thread_name.find_last_not_of("0123456789") + 1;
  return stem == 0 || stem == thread_name.size() ? thread_name : thread_name.substr(0, stem) + '*';
}

}  // namespace

void FoundTargets::add(const process::Record& record, const Sample& sample, Nanoseconds time) {
  locks_.add(record);
  if (!process::can_be_sped_up(record.header)) return;
  code_.add(record, sample.thread, time);
  const auto kind = static_cast<protocol::WaitKind>(record.header.detail);
  if (kind == protocol::WaitKind::kDisk || kind == protocol::WaitKind::kNetwork) {
    Class& waits = classes_[wait_class_name(kind)];
    waits.time += sample.weight;
    waits.clause.only_wait = kind;
  }
  const std::string pool = pool_of(profile_.threads[sample.thread].name);
  const bool is_housekeeping = kind == protocol::WaitKind::kSleep && is_interpreters_own(symbolizer_, record.payload);
  if (!pool.empty() && !is_housekeeping && classes_.size() < kMostTargets) {
    Class& threads = classes_[std::string(kThreadClass) + pool];
    threads.time += sample.weight;
    threads.clause.threads = pool;
  }
}

void FoundTargets::add_steps(std::span<const Sample> samples, Nanoseconds run_time) {
  const auto length = static_cast<double>(run_time.count());
  for (const Step& step : find_steps(profile_, samples, kLeastClassShare * length)) {
    const TargetId id =
        intern_target(profile_, {.kind = TargetKind::kClass, .name = std::string(kProcessClass) + step.glob});
    steps_[id] = {{.processes = step.glob}, step.time / length};
  }
}

std::string FoundTargets::name_of(const Spot& spot) {
  const Frame& frame = spot.frame;
  if (spot.is_line) return program::display_path(frame.file) + ':' + std::to_string(frame.line);
  if (frame.function.starts_with(frame.module + '+'))
    return symbolizer_.describe_function(*spot.hosts.begin(), spot.first_stack);
  const bool is_shared = std::ranges::any_of(code_.own_modules(), [&](ModuleId module) {
    return module != spot.module && !symbolizer_.function_ranges(module, frame.function).ranges.empty();
  });
  const bool is_taken = std::ranges::any_of(profile_.targets, [&](const Target& target) {
    return target.name == frame.function && target.module != frame.module;
  });
  return is_shared || is_taken ? frame.module + ':' + frame.function : frame.function;
}

void FoundTargets::enlist(Spot& spot, Spot* caller, const double& time, const std::string& refines) {
  if (found_.size() >= kMostTargets || !enlisted_.emplace(&spot, caller).second) return;
  const Frame& frame = spot.frame;
  const TargetId id =
      intern_target(profile_, {.kind = spot.is_line ? TargetKind::kLine : TargetKind::kFunction,
                               .name = name_of(spot) + (caller == nullptr ? "" : " from " + name_of(*caller)),
                               .file = frame.file,
                               .line = frame.line,
                               .function = frame.function,
                               .module = frame.module,
                               .refines = refines});
  found_.try_emplace(id, Found{.spot = &spot, .caller = caller, .time = &time});
}

/// Nobody can act on "make all of this thread faster", or on a function that only calls another.
bool FoundTargets::is_worth_a_trial(const Spot& function, Nanoseconds now) const {
  // In a short run, the loader has a good part of the first thread's time.
  const bool is_whole_thread =
      function.frame.function == "main" || function.time >= kNearlyAll * code_.time_of_threads(function);
  if (function.own_time < function.time / 2)
    return !is_whole_thread && largest(function.callees) < kNearlyAll * function.time;
  // Where a thread is one function of many lines, the first seconds are better spent on the lines.
  constexpr Nanoseconds kLinesFirst = std::chrono::seconds(10);
  constexpr std::size_t kFewLines = 4;
  const auto lines = lines_enlisted_.find(function.frame.function);
  return !is_whole_thread || lines == lines_enlisted_.end() || lines->second <= kFewLines || now >= kLinesFirst;
}

void FoundTargets::find_spots(bool lines, Nanoseconds now) {
  for (Spot& spot : code_.spots()) {
    if (spot.is_line != lines) continue;
    const double least = (spot.is_line ? kLeastLineShare : kLeastFunctionShare) *
                         static_cast<double>(spot.phase.active_time(now).count());
    if (!(spot.frame.in_scope || spot.is_engine) || spot.time < std::max(least, kLeastTime) ||
        enlisted_.contains({&spot, nullptr}))
      continue;
    if (lines) ++lines_enlisted_[spot.frame.function];
    if (lines || is_worth_a_trial(spot, now)) enlist(spot, nullptr, spot.time, "");
  }
}

void FoundTargets::find_classes(Nanoseconds now) {
  const auto is_large = [&](const Class& entry) {
    return entry.time >= std::max(kLeastClassShare * static_cast<double>(now.count()), 20 * kLeastTime);
  };
  const auto pools = std::ranges::count_if(
      classes_, [&](const auto& entry) { return !entry.second.clause.threads.empty() && is_large(entry.second); });
  for (const auto& [name, entry] : classes_) {
    // Among steps, a thread's name is that of its program.
    if (!is_large(entry) || (!entry.clause.threads.empty() && (pools < 2 || !steps_.empty()))) continue;
    found_.try_emplace(intern_target(profile_, {.kind = TargetKind::kClass, .name = name}),
                       Found{.time = &entry.time, .class_clause = &entry.clause});
  }
  for (const ContendedLocks::Group& lock : locks_.groups()) {
    if (is_large({lock.awaited}) && lock.held >= kLeastTime && found_.size() < kMostTargets)
      found_.try_emplace(intern_target(profile_, lock.target), Found{.time = &lock.held, .class_clause = &lock.clause});
  }
}

void FoundTargets::refine(TargetId leader) {
  const auto entry = found_.find(leader);
  if (entry == found_.end() || entry->second.spot == nullptr || !profile_.targets[leader].refines.empty()) return;
  Spot& spot = *entry->second.spot;
  const std::string name = profile_.targets[leader].name;
  const double least = std::max(kLeastPartShare * spot.time, 10 * kLeastTime);
  for (const auto& [leaf, own_time] : spot.leaves) {
    const double& time = spot.below.at(leaf);
    const bool is_only_caller = time >= kNearlyAll * leaf->time;
    // A function whose time is mostly its callees' would only say again what its parent does.
    if (own_time >= std::max(least, time / 2) && !enlisted_.contains({leaf, &spot}) &&
        !enlisted_.contains({leaf, nullptr})) {
      enlist(*leaf, is_only_caller ? nullptr : &spot, time, name);
    }
  }
  if (largest(spot.callers) >= kNearlyAll * spot.time) return;
  for (const auto& [caller, time] : spot.callers) {
    if (time >= least) enlist(spot, caller, time, name);
  }
}

void FoundTargets::offer_to(Planner& planner, Nanoseconds now, double pace, Nanoseconds unit) {
  for (Spot& spot : code_.spots()) spot.phase.set_unit(unit);
  find_spots(true, now);
  find_spots(false, now);
  find_classes(now);
  constexpr std::size_t kLeadersRefined = 4;
  const std::vector<TargetId> leaders = planner.leaders();
  for (std::size_t i = 0; i < std::min(leaders.size(), kLeadersRefined); ++i) refine(leaders[i]);
  for (const auto& [id, step] : steps_) planner.offer(id, TargetKind::kClass, step.second);
  for (const auto& [id, found] : found_) {
    const bool is_active = found.spot == nullptr || found.spot->phase.is_active(now);
    const Nanoseconds span = found.spot == nullptr ? now : found.spot->phase.active_time(now);
    planner.offer(id, profile_.targets[id].kind,
                  is_active ? *found.time / std::max(1.0, pace * static_cast<double>(span.count())) : 0);
  }
}

void FoundTargets::publish_phases(Nanoseconds now) {
  constexpr double kLeastChange = 0.005;
  for (auto& [id, found] : found_) {
    const double share = found.spot == nullptr ? 1 : found.spot->phase.share(now);
    if (std::abs(share - found.published_phase) >= kLeastChange)
      profile_.phases.push_back({id, found.published_phase = share});
  }
}

std::vector<AddressRange> FoundTargets::ranges_of(const Spot& spot, bool must_own) {
  const auto is_spot = [&](const Frame& frame) {
    return spot.is_line ? frame.line == spot.frame.line && frame.file == spot.frame.file
                        : frame.function == spot.frame.function;
  };
  const auto belongs = [&](std::span<const Frame> frames) {
    const auto owner = std::ranges::find_if(frames, &Frame::in_scope);
    return must_own ? owner != frames.end() && is_spot(*owner) : std::ranges::any_of(frames, is_spot);
  };
  std::vector<AddressRange> all;
  for (const CodeAddress host : spot.hosts) {
    const std::vector<AddressRange> ranges = symbolizer_.ranges_where(host, belongs);
    all.insert(all.end(), ranges.begin(), ranges.end());
  }
  return symbols::merged(std::move(all));
}

std::optional<process::TargetClause> FoundTargets::clause_of(TargetId target) {
  if (const auto step = steps_.find(target); step != steps_.end()) return step->second.first;
  const auto entry = found_.find(target);
  if (entry == found_.end()) return std::nullopt;
  Found& found = entry->second;
  if (found.spot == nullptr) return *found.class_clause;
  const std::size_t hosts = found.spot->hosts.size() + (found.caller == nullptr ? 0 : found.caller->hosts.size());
  if (std::exchange(found.hosts_searched, hosts) != hosts) {
    found.clause = {.code = ranges_of(*found.spot, found.spot->is_line), .must_own = found.spot->is_line};
    if (found.caller != nullptr) found.clause.caller = ranges_of(*found.caller, false);
  }
  // An empty list would mean "anywhere".
  if (found.clause.code.empty() || (found.caller != nullptr && found.clause.caller.empty())) return std::nullopt;
  return found.clause;
}

}  // namespace causal::experiments
