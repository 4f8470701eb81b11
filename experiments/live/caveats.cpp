#include "experiments/live/caveats.h"

#include <algorithm>

namespace causal::experiments {

void Caveats::note_usage(const std::vector<Usage>& usage) {
  for (const Usage& interval : usage) {
    cpu_ += interval.user + interval.kernel;
    blocked_ += interval.blocked;
    runqueue_ += interval.runqueue;
    throttled_ += interval.throttled;
  }
}

bool Caveats::is_throttled() const {
  constexpr double kLeastThrottledShare = 0.01;
  return throttled_ > kLeastThrottledShare * cpu_;
}

Escape Caveats::likeliest_escape(const program::ProfiledProgram& program, bool has_slack, bool has_hot_lock) {
  constexpr double kLeastUnseenShare = 0.1;
  ++checks_;
  checks_with_hot_lock_ += has_hot_lock ? 1 : 0;
  if (program.has_outside_clients()) return Escape::kOutsideClients;
  if (has_slack) return Escape::kOwnSchedule;
  if (has_hot_lock) return Escape::kHotLock;
  if (is_throttled()) return Escape::kQuota;
  if (program.has_refused_fine_ticks()) return Escape::kNoFineTicks;
  const bool has_unseen = unseen_ - runqueue_ > kLeastUnseenShare * std::max(cpu_, blocked_ / 2);
  return has_unseen && blocked_ > Nanoseconds{} ? Escape::kUnseenWaits : Escape::kUnknown;
}

Warning Caveats::hot_lock_warning() const {
  constexpr double kLeastShareOfLongest = 0.25;
  double longest = 0;
  for (const auto& [function, time] : lock_waits_) longest = std::max(longest, time);
  std::string takers;
  for (const auto& [function, time] : lock_waits_) {
    if (time >= kLeastShareOfLongest * longest) takers += (takers.empty() ? "" : ", ") + function;
  }
  return {.message = "threads contend for a lock that is taken hundreds of thousands of times a second, by " + takers +
                     ". No experiment can show what that costs, and it may be most of the time.\n"
                     "  Take that lock less often, or give each thread its own, and measure with `causal verify`."};
}

std::vector<Warning> Caveats::warnings() const {
  constexpr double kLeastStolenShare = 0.1;
  std::vector<Warning> warnings;
  if (2 * checks_with_hot_lock_ > checks_ && !lock_waits_.empty()) warnings.push_back(hot_lock_warning());
  if (is_throttled()) {
    warnings.push_back(
        {.message = "the cgroup's CPU quota throttled the program. Experiments do not model a shared budget, so "
                    "the gains may be wrong.\n  Lift the quota, or give the program as many whole cores (a cpuset)."});
  }
  if (stolen_share(cores_at_start_, process::read_core_time()) > kLeastStolenShare) {
    warnings.push_back(
        {.message = "the hypervisor took over a tenth of this machine's CPU time for other guests, so the gains may be "
                    "wrong, most of all where threads often wake each other.\n  Run again when the host is quieter, or "
                    "on dedicated cores."});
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
    if (entry.fits.size() > 1) {
      warnings.push_back({.message = entry.asked +
                                     " fits more than one file or function, and all were sped up together.\n"
                                     "  Give more of its path or name to choose one.",
                          .target = name});
    }
    if (entry.peer_wait > entry.time && !entry.clause.selects_threads()) {
      warnings.push_back(
          {.message = name + " mostly waits for another thread of the program, which only that thread can shorten. "
                             "The gain is for the rest of its time.\n  `causal record` shows whom it waits for.",
           .target = name});
    } else if (entry.time == Nanoseconds{} && has_ended) {
      const char* const meaning =
          entry.processes ? ": no process had such a command line.\n  The glob must fit all of it, as '*parser.c*' "
                            "does, or a name that `causal report` lists."
          : entry.clause.threads.empty()
              ? ", so it has no result.\n  It takes next to no time, or this input never reaches it."
              : ": no busy thread has such a name.\n  `causal report` lists the threads.";
      warnings.push_back({.message = "no sample fell in " + name + meaning, .target = name});
    }
  }
  return warnings;
}

}  // namespace causal::experiments
