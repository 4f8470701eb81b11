#include "commands/experiment/caveats.h"

#include <algorithm>

namespace causal {
namespace {

bool has_unprofiled_clients(const protocol::PeerBoard& peers) {
  for (std::size_t i = 0; i < std::size(peers.client_ports.bits); ++i) {
    if ((peers.client_ports.bits[i].load() & ~peers.own_ports.bits[i].load()) != 0) return true;
  }
  return peers.has_outside_clients.load() != 0;
}

std::string percent_of(Nanoseconds part, Nanoseconds whole) {
  return std::to_string(static_cast<int>(100 * std::min(1.0, to_seconds(part) / to_seconds(whole)))) + "%";
}

void add_to(ThreadTotals& sum, const ThreadTotals& more) {
  sum.asked_sleep += more.asked_sleep;
  sum.paced_waits += more.paced_waits;
  sum.visits += more.visits;
}

}  // namespace

void Caveats::note_pair(const Pair& pair, PointId primary, const ThreadTotals& baseline,
                        const ThreadTotals& experiment) {
  add_to(baselines_, baseline);
  add_to(experiments_, experiment);
  baseline_time_ += pair.baseline.real_time;
  polling_[pair.target].observe(pair, primary);
  hot_locks_[pair.target].observe(pair.experiment, experiment.lock_waits, experiment.held);
}

void Caveats::note_usage(const std::vector<Usage>& usage) {
  for (const Usage& stretch : usage) {
    cpu_ += stretch.user + stretch.kernel;
    blocked_ += stretch.blocked;
    runqueue_ += stretch.runqueue;
    throttled_ += stretch.throttled;
  }
}

void Caveats::note_baseline_sample(ThreadId thread, bool spins) {
  ++spinning_[thread].samples;
  spinning_[thread].spins += spins ? 1 : 0;
}

bool Caveats::threads_take_turns_to_spin() const {
  constexpr int kSamplesPerSpin = 10;
  return std::ranges::count_if(spinning_, [](const auto& thread) {
           return thread.second.spins > 3 + thread.second.samples / kSamplesPerSpin;
         }) > 1;
}

/// Either its deadlines keep to a schedule, or it sleeps less when we hold it up. A housekeeping timer does the first
/// too, so the schedule must be about as frequent as the progress.
bool Caveats::paces_itself() const {
  constexpr std::uint64_t kFewestVisits = 20;
  constexpr double kLeastScheduledShare = 0.2;
  constexpr double kLessSleep = 0.85;
  constexpr double kLeastSleepShare = 0.1;
  if (baselines_.visits < kFewestVisits || experiments_.visits == 0) return false;
  if (static_cast<double>(baselines_.paced_waits) >= kLeastScheduledShare * static_cast<double>(baselines_.visits))
    return true;
  const auto per_visit = [](const ThreadTotals& totals) {
    return to_seconds(totals.asked_sleep) / static_cast<double>(totals.visits);
  };
  return baselines_.asked_sleep >= kLeastSleepShare * baseline_time_ &&
         per_visit(experiments_) < kLessSleep * per_visit(baselines_);
}

std::vector<Warning> Caveats::warnings(const Profile& profile, const protocol::Shared& shared,
                                       bool virtual_clock) const {
  constexpr double kLeastThrottledShare = 0.01;
  constexpr double kLeastStolenShare = 0.1;
  constexpr double kLeastUnseenShare = 0.25;
  std::vector<Warning> warnings;
  if (baselines_.visits == 0) return warnings;
  if (has_unprofiled_clients(shared.peers)) {
    warnings.push_back(
        {.message = "clients outside the profile connected to the program. Experiments cannot slow them, so the "
                    "gains hold only if the program was their bottleneck and stays so.\n"
                    "  Start the client under the same `causal run`, from one shell script."});
  }
  for (const Point& point : profile.points) {
    if (virtual_clock || point.kind != PointKind::kThroughput || !paces_itself()) continue;
    warnings.push_back({.message =
                            "the program paces itself by the real clock, so faster code may not raise its throughput "
                            "as these gains say.\n  Run it with --clock virtual.",
                        .point = point.name});
  }
  for (const auto& [target, judge] : polling_) {
    if (!judge.sees_polling()) continue;
    const std::string& name = profile.targets[target].name;
    warnings.push_back({.message = name + " runs more often when it is sped up, as a loop does that polls for another "
                                          "thread. Its real effect is then smaller, and may be none.\n"
                                          "  Speed up what it waits for.",
                        .target = name});
  }
  if (threads_take_turns_to_spin()) {
    warnings.push_back(
        {.message = "several threads spin while they wait, as at a spin lock. No call marks where such a wait ends, so "
                    "code that a thread runs before it spins may gain less than shown.\n"
                    "  Use pthread_spin_lock or a mutex while you profile, or check the change with `causal verify`."});
  }
  if (std::ranges::any_of(hot_locks_, [](const auto& target) { return target.second.sees_hot_lock(); })) {
    warnings.push_back(
        {.message = "threads wait for a lock so often that the experiments' pauses change who gets it. Gains of code "
                    "in and around that lock may be much greater than shown.\n"
                    "  `causal record` shows the lock. Check a change with `causal verify`."});
  }
  if (throttled_ > kLeastThrottledShare * cpu_) {
    warnings.push_back(
        {.message = "the cgroup's CPU quota throttled the program. Experiments do not model a shared budget, so "
                    "the gains may be wrong.\n  Lift the quota, or give the program as many whole cores (a cpuset)."});
  }
  if (stolen_share(cores_at_start_, read_core_time()) > kLeastStolenShare) {
    warnings.push_back(
        {.message = "the hypervisor took over a tenth of this machine's CPU time for other guests, so the gains may be "
                    "wrong, most of all where threads often wake each other.\n  Run again when the host is quieter, or "
                    "on dedicated cores."});
  }
  if (const Nanoseconds unseen = unseen_ - runqueue_;
      unseen > kLeastUnseenShare * std::max(cpu_, blocked_ / 2) && blocked_ > Nanoseconds{}) {
    warnings.push_back(
        {.message = percent_of(unseen, blocked_) +
                    " of the blocked time was in waits that the runtime cannot see, such as page faults or inline "
                    "system calls. They are no targets, and gains around them are less exact.\n  `causal record` shows "
                    "where they are."});
  }
  return warnings;
}

std::vector<Warning> review_named_targets(const NamedTargets& targets, bool has_ended) {
  std::vector<Warning> warnings;
  for (const NamedTargets::Entry& entry : targets.entries()) {
    const std::string& name = entry.target.name;
    if (!entry.id) {
      if (has_ended) warnings.push_back({.message = NamedTargets::explain_absence(entry)});
      continue;
    }
    if (entry.copies > 0) {
      warnings.push_back({.message = entry.asked +
                                     " fits more than one file or function, and all were sped up together.\n"
                                     "  Give more of its path or name to choose one.",
                          .target = name});
    }
    if (entry.peer_wait > entry.time && entry.clause.threads.empty()) {
      warnings.push_back(
          {.message = name + " mostly waits for another thread of the program, which only that thread can shorten. "
                             "The gain is for the rest of its time.\n  `causal record` shows whom it waits for.",
           .target = name});
    } else if (entry.time == Nanoseconds{} && has_ended) {
      const char* const meaning = entry.clause.threads.empty()
                                      ? ", so it has next to no time to save."
                                      : ": no busy thread has such a name.\n  `causal report` lists the threads.";
      warnings.push_back({.message = "no sample fell in " + name + meaning, .target = name});
    }
  }
  return warnings;
}

}  // namespace causal
