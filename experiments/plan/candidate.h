// What the planner remembers, in a fixed amount of memory for each target.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <utility>

#include "experiments/estimate/tally.h"
#include "libcausal/profile/experiments.h"

namespace causal::experiments {

struct Candidate {
  TargetKind kind = TargetKind::kLine;
  double share = 0;
  std::pair<int, int> generation;  ///< Of the pairs that count.
  std::size_t screens = 0;         ///< Trials handed out, whether or not they were observed.
  std::size_t confirms = 0;
  std::size_t curve_trials = 0;  ///< Both are among the `confirms`.
  std::size_t answer_trials = 0;
  Tally screened;  ///< Gains at the reference speedup, of screening pairs.
  Tally all;       ///< The same, of both roles.
  std::optional<double> last_gain;
};

/// How far one pair's gain typically is from the truth, over all targets. Stalls do not raise it.
class NoiseLevel {
 public:
  /// Takes the difference between two successive gains of one target.
  void add_difference(double difference);
  [[nodiscard]] double deviation() const { return deviation_; }

 private:
  static constexpr double kFirstGuess = 6;

  std::deque<double> recent_;
  double deviation_ = kFirstGuess;
};

/// A pair's gain, kept within ±100 so that windows with no visits count too. Nothing if neither window had any.
std::optional<double> bounded_gain(const Reading& baseline, const Reading& experiment);

}  // namespace causal::experiments
