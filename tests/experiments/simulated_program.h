// A program with known gains, on a machine with noise and stalls, to drive the planner and the estimates with.
#pragma once

#include <algorithm>
#include <boost/random/lognormal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "experiments/plan/planner.h"
#include "libcausal/profile/profile.h"

namespace causal::experiments::simulation {

struct Step {
  double share = 0;     ///< Of elapsed time.
  double critical = 0;  ///< The part of that which holds up progress; negative for contention.
  int knee = 100;
  TargetKind kind = TargetKind::kLine;

  [[nodiscard]] double gain(int speedup) const { return share * critical * std::min(speedup, knee); }
};

struct Machine {
  double noise = 5;            ///< The standard deviation of one pair's gain, stalls aside.
  double stall_chance = 0.02;  ///< For each window. A stall lasts half a window on average.
};

inline constexpr double kWindowSeconds = 0.025;

inline Window window_of(double seconds, std::uint64_t visits, double in_target = 0, double delay = 0) {
  return {.real_time = from_seconds(seconds + delay),
          .delay = from_seconds(delay),
          .in_target = from_seconds(in_target),
          .readings = {{.visits = visits, .virtual_time = from_seconds(seconds)}}};
}

class Program {
 public:
  Program(std::vector<Step> steps, Machine machine, std::uint64_t seed)
      : steps_(std::move(steps)), machine_(machine), random_(seed) {
    profile_.origin = Origin::kRun;
    profile_.points = {{"unit"}};
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      profile_.targets.push_back({.kind = steps_[index].kind, .name = std::to_string(index)});
    }
  }

  /// Stops early once the planner has settled, if asked to.
  const Profile& run(Planner& planner, std::size_t pairs, bool until_settled = false) {
    for (TargetId id = 0; id < steps_.size(); ++id) planner.offer(id, steps_[id].kind, steps_[id].share);
    while (profile_.pairs.size() < pairs && !(until_settled && planner.settled())) {
      profile_.pairs.push_back(perform(planner.next().value_or(Trial{})));
      planner.observe(profile_.pairs.back(), 0);
    }
    return profile_;
  }

  /// Stalls are time that no speedup saves, so they dilute every gain a little.
  [[nodiscard]] double true_gain(const Target& target, int speedup) const {
    return steps_[std::stoul(target.name)].gain(speedup) / (1 + machine_.stall_chance / 2);
  }

 private:
  static constexpr std::uint64_t kVisits = 6;
  static constexpr double kTickSeconds = 0.001;

  // Boost's distributions give the same numbers with every standard library.
  double uniform() { return boost::random::uniform_01<>()(random_); }

  double disturbed(double seconds) {
    const double stall = uniform() < machine_.stall_chance ? -std::log(1 - uniform()) * kWindowSeconds / 2 : 0;
    return seconds * boost::random::lognormal_distribution<>(0, machine_.noise / 141)(random_) + stall;
  }

  double sampled(double share) { return kTickSeconds * std::floor(share * kWindowSeconds / kTickSeconds + uniform()); }

  Pair perform(const Trial& trial) {
    const Step& step = steps_[trial.target];
    const double in_target = sampled(step.share);
    Pair pair{.target = trial.target, .speedup = trial.speedup, .role = trial.role};
    pair.baseline = window_of(disturbed(kWindowSeconds), kVisits, sampled(step.share));
    pair.experiment = window_of(disturbed(kWindowSeconds * (1 - step.gain(trial.speedup) / 100)), kVisits, in_target,
                                in_target * trial.speedup / 100);
    return pair;
  }

  std::vector<Step> steps_;
  Machine machine_;
  std::mt19937_64 random_;
  Profile profile_;
};

/// Three lines that pay, two hotter ones that do not, and fifteen small ones.
inline std::vector<Step> decoyed_lines() {
  std::vector<Step> steps{{0.24, 1}, {0.2, 1}, {0.17, 1}, {0.4, 0}, {0.26, 0}};
  steps.resize(20, {0.026, 1});
  return steps;
}

}  // namespace causal::experiments::simulation
