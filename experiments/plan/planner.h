// Chooses the next experiment. Pure: the same seed, offers and observations give the same trials.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "experiments/plan/candidate.h"
#include "libcausal/profile/experiments.h"

namespace causal::experiments {

struct PlannerOptions {
  std::uint64_t seed = 0;
  std::vector<int> speedups;   ///< Empty: the planner chooses.
  bool fixed_targets = false;  ///< Named by the user: none is screened, and all get equal turns.
};

struct Trial {
  TargetId target = 0;
  int speedup = 0;
  Role role = Role::kConfirm;
  bool baseline_first = true;
};

/// The places of each kind's ranking that the planner works to get right.
inline constexpr std::size_t kPodium = 3;

/// What an answer about such a target is worth to a reader, who can do most with a line.
constexpr double kind_weight(TargetKind kind) {
  return kind == TargetKind::kLine ? 1 : kind == TargetKind::kFunction ? 0.45 : 0.25;
}

/// A target that lay on the critical path of a plain run.
struct Lead {
  TargetId target = 0;
  double share = 0;  ///< Of the path.
};

class Planner {
 public:
  explicit Planner(PlannerOptions options);

  /// Adds a candidate, or updates its `share`: its time over elapsed real time, summed over threads.
  /// Unless targets are fixed, a share of zero suspends it, as when its phase of the program is over.
  void offer(TargetId target, TargetKind kind, double share);

  /// These come first, in this order. They were chosen by no experiment, so all of their pairs can be published.
  void follow(std::vector<Lead> leads) { leads_ = std::move(leads); }

  /// Nothing while there is no candidate. A trial may be abandoned without being observed.
  std::optional<Trial> next();

  void observe(const Pair& pair, PointId primary);

  /// The targets that clearly pay, best first.
  [[nodiscard]] std::vector<TargetId> leaders() const;

  /// Whether more pairs are unlikely to change the top of the ranking. May be asked after every pair.
  [[nodiscard]] bool settled() const { return pairs_to_settle() == 0; }
  /// About how many more it takes until then, by the noise so far.
  [[nodiscard]] std::size_t pairs_to_settle() const;

  /// Such as `84 pairs on 12 targets, best gain 11%, settled`.
  [[nodiscard]] std::string status() const;

 private:
  struct Standing;

  [[nodiscard]] std::vector<Standing> standings(Tally Candidate::*gains) const;
  static double best_weighted_gain(const std::vector<Standing>& field);
  [[nodiscard]] double ceiling(const Candidate& candidate) const;
  [[nodiscard]] bool may_confirm(const std::vector<Standing>& field) const;
  [[nodiscard]] std::optional<TargetId> imprecise_answer(const std::vector<Standing>& field) const;
  std::optional<Trial> next_fixed();
  std::optional<Trial> next_lead();
  Trial next_screen(const std::vector<Standing>& field);
  std::optional<Trial> next_confirm(const std::vector<Standing>& field);
  Trial begin_trial(TargetId target, int speedup, Role role);

  PlannerOptions options_;
  int reference_speedup_;
  std::mt19937_64 random_;
  std::map<TargetId, Candidate> candidates_;
  std::vector<Lead> leads_;
  NoiseLevel noise_;
  Tally in_flight_;  ///< The mean number of requests in flight, when the primary point is one of latency.
  int grain_ = 0;
  std::size_t screens_ = 0;
  std::size_t confirms_ = 0;
  std::size_t pairs_ = 0;
};

}  // namespace causal::experiments
