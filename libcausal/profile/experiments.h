// What was virtually sped up, and what the progress points did meanwhile.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/profile/samples.h"

namespace causal::inline profile {

using TargetId = std::uint32_t;  ///< An index into `Profile::targets`.

enum class PointKind : std::uint8_t { kThroughput, kLatency };

struct Point {
  std::string name;
  PointKind kind = PointKind::kThroughput;
  bool is_probe = false;  ///< `--progress` named it: the program does not count it by itself.
};

/// The point that stands for a whole run of the program.
inline constexpr const char* kWholeRunPoint = "run";

/// A point's progress in the interval that ends at `time`. Intervals add up.
struct Progress {
  PointId point = 0;
  Nanoseconds time{};
  std::uint64_t visits = 0;  ///< For a latency point, the requests that ended.
  Nanoseconds in_flight{};   ///< For a latency point, the time that requests spent between begin and end.
};

/// A class is all disk waits, all network waits, a thread or pool, or several targets at once.
enum class TargetKind : std::uint8_t { kLine, kFunction, kClass };

struct Target {
  TargetKind kind = TargetKind::kLine;
  std::string name;  ///< Unique within its kind: `src/a.cpp:11`, `module:function`, `waits:disk`.
  std::string file;  ///< Where its source is, if known.
  int line = 0;
  std::string function;  ///< The function itself, or the one that holds the line.
  std::string module;
  std::string refines;  ///< The name of the target that this one is a part of: a library's function, or one caller.
};

/// One point during one window.
struct Reading {
  PointId point = 0;
  std::uint64_t visits = 0;
  Nanoseconds virtual_time{};          ///< Time per unit is this over `visits`.
  Nanoseconds in_flight{};             ///< In virtual time. Mean latency is this over `visits`.
  std::vector<Nanoseconds> latencies;  ///< In virtual time: a uniform sample of the requests that had an id.
};

struct Window {
  Nanoseconds start{};  ///< Since the run began.
  Nanoseconds real_time{};
  Nanoseconds delay{};      ///< Real time less virtual time.
  Nanoseconds in_target{};  ///< Time spent in the target, summed over threads.
  std::vector<Reading> readings;
};

/// Fixed before a pair runs.
enum class Role : std::uint8_t {
  kScreen,    ///< Plans are made from these,
  kConfirm,   ///< and results published from these.
  kControl,   ///< A check: a plain window, and one with everything stretched.
  kSlowdown,  ///< A check: the second window has the target really slower, by `speedup` percent.
};

/// What, by the signs at the time, the stretching could not reach.
enum class Escape : std::uint8_t {
  kUnknown,
  kOwnSchedule,
  kOutsideClients,
  kUnseenWaits,
  kQuota,
  kNoFineTicks,
  kHotLock,
};

/// An experiment and the baseline beside it.
struct Pair {
  TargetId target = 0;
  int speedup = 0;  ///< Percent.
  Role role = Role::kConfirm;
  /// How often the lead-in was lengthened to let a backlog settle. A target's pairs of its highest level supersede
  /// those of lower levels, which saw the backlog drain.
  int washout = 0;
  /// How often the ticks had been made finer. It supersedes as `washout` does, and comes before it.
  int grain = 0;
  Escape escape = Escape::kUnknown;  ///< Of a control.
  Window baseline;
  Window experiment;

  [[nodiscard]] std::pair<int, int> generation() const { return {grain, washout}; }
};

/// The share of the run so far in which a target was being executed at all. Its pairs speak for that share alone.
/// A target's latest one counts; with none, the share is 1.
struct Phase {
  TargetId target = 0;
  double share = 1;
};

}  // namespace causal::profile
