// Tests a predicted gain on the program that it is about.
//
// With all of it stretched, the program must be exactly as much slower: what is missing has escaped the experiments.
// And where a real slowdown of the target costs nothing, a speedup will hardly pay.
#pragma once

#include <optional>

#include "experiments/estimate/gain.h"

namespace causal::experiments {

struct SelfCheck {
  bool passed = true;
  double error = 0;  ///< In points of gain.
  /// The percentage of the control windows' time that was missing; negative if they took too long.
  double escaped = 0;
  Escape cause = Escape::kUnknown;
  bool is_contradicted = false;  ///< A real slowdown lost less than the speedup is said to gain.
};

/// What the checks say at one point about one target.
struct Witnesses {
  std::optional<Estimate> control;  ///< The gain of control windows over plain ones, which should be none.
  std::optional<Estimate> limit;    ///< The most that each point of speedup can gain, by real slowdowns.
  Escape cause = Escape::kUnknown;
  bool has_fine_ticks = false;
};

/// From those of `checks` that were made at `grain`. Only estimates with an interval are kept.
Witnesses hear_witnesses(std::span<const Pair> checks, TargetId target, int grain, PointId point, Metric metric);

/// Whether the control windows are surely off by more than the method's own imprecision.
bool is_off(const Witnesses& witnesses);

/// Whether something outside the program sets its rate, and the target has time to spare.
bool cannot_gain(const Witnesses& witnesses);

/// The gain at `speedup` of such a target.
Estimate no_gain(const Witnesses& witnesses, int speedup, std::size_t pairs);

/// `ceiling` is the most that the target's share of time allows. Nothing without control windows.
std::optional<SelfCheck> check_gain(const Witnesses& witnesses, const Estimate& estimate, int speedup, double ceiling);

/// Makes room in the interval for the `error` of the method, which is no chance. After a check that passed, that is
/// one more small source of doubt, and leaves a proven gain proven.
Estimate widened(Estimate estimate, double error, bool has_passed);

/// Why the check failed, and what to do about it.
std::string why_unreliable(const SelfCheck& check);

}  // namespace causal::experiments
