// Where a profile's time went, as data for the text, JSON and HTML reports. Names are raw bytes: escape them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::report {

/// A part of some total, estimated from samples. `low` and `high` bound a 95% interval for `percent`.
struct Share {
  double amount = 0;  ///< In the unit of the table that holds it.
  std::uint64_t samples = 0;
  double percent = 0;
  double low = 0;
  double high = 0;
};

struct ThreadTime {
  Thread thread;
  Usage usage;
  std::string label;    ///< What to call it.
  std::string group;    ///< What to call it and its like together.
  std::string command;  ///< Of its process.
};

struct FunctionCost {
  std::string function;
  std::string module;
  Share self;
  Share total;
};

struct PathCost {
  std::vector<std::string> functions;  ///< Outermost first.
  Share share;
};

/// One kind of cost, largest first.
struct CostTable {
  std::string unit;  ///< `seconds`, `bytes`, or what an import counts.
  double total = 0;
  std::uint64_t samples = 0;
  std::vector<FunctionCost> by_self;
  std::vector<FunctionCost> by_total;
  std::vector<PathCost> paths;
};

/// A node of the wait graph: a call path, and what threads did there.
struct Place {
  Activity activity = Activity::kUser;  ///< `kUser` stands for all time on a core or waiting for one.
  std::string label;                    ///< Such as `fdatasync in Log::sync (log.cpp:40)`.
  std::vector<std::string> functions;   ///< Outermost first.
  std::vector<std::string> threads;     ///< The distinct names of the threads seen there.
  std::size_t thread_count = 0;
};

/// An edge of the wait graph: what the holder or waker was doing.
struct Blame {
  std::size_t place = 0;  ///< An index into `WaitGraph::places`.
  double seconds = 0;
  double percent = 0;  ///< Of the wait.
};

struct WaitSite {
  std::size_t place = 0;
  Share share;                     ///< In seconds; of all blocked time.
  std::vector<Blame> causes;       ///< Largest first. They add up to less than the wait where no cause was seen.
  std::vector<Blame> root_causes;  ///< Where the chains of causes end.
};

struct DeadlockedThread {
  Thread thread;
  std::size_t place = 0;
};

struct WaitGraph {
  std::map<Activity, Share> kinds;  ///< In seconds; of all blocked time.
  std::vector<Place> places;
  std::vector<WaitSite> stuck;  ///< Waits that hold work up, largest first.
  std::vector<WaitSite> idle;   ///< Waits for work to arrive or for children to end, largest first.
  /// False for a run of experiments, which sees only waits that ended in a wrapper, and not whether they were idle.
  bool is_whole = true;
  double stuck_seconds = 0;
  double idle_seconds = 0;
  /// In each, a thread waits for the next, and the last for the first.
  std::vector<std::vector<DeadlockedThread>> deadlocks;
};

/// What one function of one process adds to the critical path, by running or by one kind of wait.
struct PathEntry {
  std::string process;  ///< Its whole command line.
  std::string step;     ///< What to call its threads.
  std::string function;
  Activity activity = Activity::kUser;  ///< `kUser` stands for all time on a core.
  bool is_waker_unknown = false;
  double seconds = 0;
  std::vector<std::string> functions;  ///< The stack that has most of that time, outermost first.
};

/// A process, or the threads of one name.
struct PathStep {
  std::string label;
  double seconds = 0;      ///< On the path.
  double cpu_seconds = 0;  ///< In the whole run.
};

struct CriticalPath {
  double seconds = 0;
  double queued_seconds = 0;
  double waiting_seconds = 0;
  double unknown_seconds = 0;
  std::vector<PathStep> steps;     ///< In the order in which the path reaches them.
  std::vector<PathEntry> entries;  ///< Longest first. They add up to `seconds`.
  std::string verdict;             ///< Names the chain. Empty if the path has no choice of threads.
  std::string why_absent;          ///< Empty too where nobody would miss it.
};

struct TimeSummary {
  Nanoseconds elapsed{};
  int cores = 0;
  Usage total;                      ///< Summed over threads.
  std::vector<ThreadTime> threads;  ///< Most CPU time first. Empty for an import.
  std::string bottleneck;           ///< One sentence; empty if there is nothing to judge by.
  CostTable cpu;                    ///< For an import, whatever it counts.
  CostTable allocations;
  WaitGraph waits;
  CriticalPath path;
  std::uint64_t truncated_samples = 0;
  std::vector<std::string> warnings;  ///< Too few samples, stacks cut short. The profile's own are not repeated.
};

/// Each ranked list but `threads` and the path's keeps its first `rows` entries.
TimeSummary summarize_time(const Profile& profile, std::size_t rows = 20);

}  // namespace causal::report
