// The one data model. Every format converts to or from it.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "libcausal/profile/experiments.h"
#include "libcausal/profile/samples.h"
#include "libcausal/profile/stacks.h"

namespace causal::inline profile {

enum class Origin : std::uint8_t { kRun, kRecord, kImport };

enum class Narrowing : std::uint8_t {
  kNone,
  kSomeStacks,  ///< The samples are a part of what `usage` counts.
  kSlowRequests,
};

struct ModuleInfo {
  std::string path;
  std::string build_id;  ///< Hexadecimal; a hash of the code where the linker left none.
};

/// A reason to doubt the numbers, or for their absence.
struct Warning {
  std::string message;
  std::string target;  ///< The name of the target to show it beside; empty when it concerns the whole profile.
  std::string point;   ///< The name of the point that it concerns; empty for all.

  friend bool operator==(const Warning&, const Warning&) = default;
};

struct Profile {
  Origin origin = Origin::kImport;
  std::vector<std::string> command;
  std::chrono::sys_time<Nanoseconds> started{};
  std::map<std::string, std::string> labels;
  std::string import_unit;  ///< What an import's weights count, such as `samples` or `cycles`.
  int cores = 0;            ///< The cores that the program was allowed.
  Nanoseconds elapsed{};
  Narrowing narrowing = Narrowing::kNone;  ///< By filters. It is not stored.

  // Tables: entries are only ever added, except that a thread may be renamed.
  StackTable stacks;
  std::vector<ModuleInfo> modules;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Point> points;
  std::vector<Target> targets;
  std::vector<Warning> warnings;

  // Events: a writer takes them away as it stores them, so that a long run needs no more memory than a short one.
  std::vector<Sample> samples;
  std::vector<Wake> wakes;
  /// The critical path, in samples that add up to its length. It is found from `wakes` when a recording is read.
  std::vector<Sample> critical;
  std::vector<Usage> usage;
  std::vector<Progress> progress;
  std::vector<Request> requests;
  std::vector<Pair> pairs;
  std::vector<Pair> checks;  ///< Pairs that test the others.
  std::vector<Phase> phases;

  /// Adds it unless it is there.
  void warn(const Warning& warning) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
};

}  // namespace causal::profile
