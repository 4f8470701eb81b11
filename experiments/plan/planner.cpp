#include "experiments/plan/planner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "experiments/estimate/belief.h"
#include "experiments/estimate/gain.h"

namespace causal::experiments {
namespace {

// Any first few of these spread over the range, and the usual speedup recurs so that its gain is measured well.
constexpr std::array kCurveSpeedups{kUsualSpeedup, 20, 70, kUsualSpeedup, 35, 10, 80, kUsualSpeedup, 25, 60};
// A curve is begun once the gain at the usual speedup should stand this many standard errors from zero.
constexpr double kSurenessBeforeCurve = 5;
constexpr double kFewestConfirmsBeforeCurve = 5;
constexpr double kMostConfirmsBeforeCurve = 12;
// A lead gets the pairs with which its gain should stand this many standard errors from zero.
constexpr double kSurenessOfLead = 4;
// The best target's gain is the answer. In a noisy program it gets every other confirming pair until its standard error
// should be this many points, or it has had this many.
constexpr double kErrorOfAnswer = 1.5;
constexpr double kMostConfirmsOfAnswer = 64;
constexpr std::size_t kScreensBeforeConfirming = 8;
// One screening pair in this many goes to a target drawn at random, in case its share misleads.
constexpr std::uint64_t kScreensPerRandomPick = 12;
constexpr double kOutlierDeviations = 3;
// As a share of the best gain.
constexpr double kTellingDoubt = 0.05;

Evidence evidence_of(const Tally& tally) {
  return {static_cast<double>(tally.count()), tally.mean(), tally.variance()};
}

/// The half-width of a 95% confidence sequence (Robbins' normal mixture), which holds however often it is looked at.
/// With `more` pairs like those so far, it is what can be expected then.
double sequence_radius(const Tally& tally, double noise, std::size_t more = 0) {
  constexpr double kTightestNear = 5;
  constexpr double kMiss = 0.05;
  if (tally.count() + more == 0) return HUGE_VAL;
  const auto pairs = static_cast<double>(tally.count() + more);
  const double growth = (pairs + kTightestNear) / kTightestNear;
  return moderated_error({pairs, tally.mean(), more == 0 || tally.count() > 1 ? tally.variance() : noise * noise},
                         noise) *
         std::sqrt((pairs + kTightestNear) / pairs * std::log(growth / (kMiss * kMiss)));
}

}  // namespace

struct Planner::Standing {
  TargetId target = 0;
  const Candidate* candidate = nullptr;
  Belief belief;
  double weight = 0;      ///< Of its kind.
  std::size_t place = 0;  ///< Within its kind, from zero.
  double doubt = 0;       ///< How much one more screening pair might change the podium.
};

Planner::Planner(PlannerOptions options)
    : options_(std::move(options)), reference_speedup_(reference_speedup(options_.speedups)), random_(options_.seed) {}

void Planner::offer(TargetId target, TargetKind kind, double share) {
  Candidate& candidate = candidates_[target];
  candidate.kind = kind;
  candidate.share = share;
}

double Planner::ceiling(const Candidate& candidate) const {
  return gain_ceiling(candidate.share, reference_speedup_ > 0 ? reference_speedup_ : kUsualSpeedup, in_flight_.mean());
}

std::vector<Planner::Standing> Planner::standings(Tally Candidate::*gains) const {
  const double noise = noise_.deviation();
  std::vector<Standing> field;
  std::map<TargetKind, double> largest;
  for (const auto& [target, candidate] : candidates_) {
    if (candidate.share <= 0) continue;
    field.push_back({target, &candidate, believe(ceiling(candidate), evidence_of(candidate.*gains), noise)});
    largest[candidate.kind] = std::max(largest[candidate.kind], ceiling(candidate));
  }
  // A function is larger than its lines, which must not earn it their pairs, unless they are too small to measure.
  const double line_size = std::max(largest[TargetKind::kLine], noise);
  for (Standing& standing : field) {
    const TargetKind kind = standing.candidate->kind;
    standing.weight = kind_weight(kind) * std::min(1.0, line_size / largest[kind]);
  }
  std::ranges::stable_sort(field, std::greater{}, [](const Standing& standing) { return standing.belief.mean; });

  std::map<TargetKind, std::vector<double>> means;
  for (Standing& standing : field) {
    standing.place = means[standing.candidate->kind].size();
    means[standing.candidate->kind].push_back(standing.belief.mean);
  }
  for (Standing& standing : field) {
    const auto& [target, candidate, belief, weight, place, doubt] = standing;
    const std::vector<double>& rivals = means[candidate->kind];
    const std::size_t rival = place < kPodium ? kPodium : kPodium - 1;
    const double gap = (belief.mean - (rival < rivals.size() ? rivals[rival] : 0)) / belief.deviation;
    const double expected_shift = belief.deviation * belief.deviation / std::hypot(belief.deviation, noise);
    // Trials that yield nothing must not hold the planner for ever.
    const double yield = (1.0 + static_cast<double>(candidate->screened.count())) /
                         (1.0 + static_cast<double>(std::max(candidate->screens, candidate->screened.count())));
    standing.doubt = weight * yield * expected_shift / (1 + gap * gap / 4);
  }
  return field;
}

double Planner::best_weighted_gain(const std::vector<Standing>& field) {
  double best = 1;
  for (const Standing& standing : field) best = std::max(best, standing.weight * standing.belief.mean);
  return best;
}

bool Planner::may_confirm(const std::vector<Standing>& field) const {
  if (screens_ < std::min(kScreensBeforeConfirming, 2 * field.size())) return false;
  // Screening gets half of the pairs while the podium is in doubt, and down to a fifth as that fades.
  const double doubt = std::ranges::max(field, {}, &Standing::doubt).doubt;
  const double confirms_per_screen = std::clamp(kTellingDoubt * best_weighted_gain(field) / doubt, 1.0, 4.0);
  return static_cast<double>(confirms_) < confirms_per_screen * static_cast<double>(screens_);
}

std::optional<Trial> Planner::next() {
  if (options_.fixed_targets) return next_fixed();
  if (const auto trial = next_lead()) return trial;
  const std::vector<Standing> field = standings(&Candidate::all);
  if (field.empty()) return std::nullopt;
  if (may_confirm(field)) {
    // How often a target is confirmed must not hang on what its confirming pairs say.
    if (const auto trial = next_confirm(standings(&Candidate::screened))) return trial;
  }
  return next_screen(field);
}

std::optional<Trial> Planner::next_fixed() {
  if (candidates_.empty()) return std::nullopt;
  const auto& [target, candidate] =
      *std::ranges::min_element(candidates_, {}, [](const auto& entry) { return entry.second.confirms; });
  const std::span<const int> speedups =
      options_.speedups.empty() ? std::span<const int>(kCurveSpeedups) : std::span<const int>(options_.speedups);
  return begin_trial(target, speedups[candidate.confirms % speedups.size()], Role::kConfirm);
}

/// How many pairs a lead gets hangs on its share of the path and on the noise, and not on the gains that they show.
std::optional<Trial> Planner::next_lead() {
  for (const Lead& lead : leads_) {
    const auto found = candidates_.find(lead.target);
    if (found == candidates_.end() || found->second.share <= 0) continue;
    const double needed =
        std::pow(kSurenessOfLead * noise_.deviation() / gain_ceiling(lead.share, reference_speedup_, 0), 2);
    const bool is_hopeless = needed > kMostConfirmsBeforeCurve && &lead != &leads_.front();
    const double planned = std::clamp<double>(needed, kPairsToConfirm, kMostConfirmsBeforeCurve);
    if (!is_hopeless && static_cast<double>(found->second.confirms) < planned)
      return begin_trial(lead.target, reference_speedup_, Role::kConfirm);
  }
  return std::nullopt;
}

Trial Planner::next_screen(const std::vector<Standing>& field) {
  const bool at_random = screens_ >= kScreensBeforeConfirming && random_() % kScreensPerRandomPick == 0;
  const Standing& chosen =
      at_random ? field[random_() % field.size()] : *std::ranges::max_element(field, {}, &Standing::doubt);
  return begin_trial(chosen.target, reference_speedup_, Role::kScreen);
}

/// Once a target clearly pays, more pairs on it can no longer be a choice that flatters it.
std::optional<TargetId> Planner::imprecise_answer(const std::vector<Standing>& field) const {
  const std::vector<TargetId> paying = leaders();
  const auto merit = [&](const Standing& one) {
    return std::ranges::count(paying, one.target) > 0 ? one.weight * one.candidate->all.mean() : 0;
  };
  const Standing& best = *std::ranges::max_element(field, {}, merit);
  const Candidate& candidate = *best.candidate;
  // Its own pairs may scatter more than most.
  const double variance = std::max(std::pow(noise_.deviation(), 2), candidate.all.variance());
  const double wanted = std::min(variance / (kErrorOfAnswer * kErrorOfAnswer), kMostConfirmsOfAnswer);
  const bool is_open = merit(best) > 0 && static_cast<double>(candidate.confirms - candidate.curve_trials) < wanted;
  return is_open ? std::optional(best.target) : std::nullopt;
}

std::optional<Trial> Planner::next_confirm(const std::vector<Standing>& field) {
  if (const auto answer = imprecise_answer(field); answer && options_.speedups.empty() && confirms_ % 2 == 0) {
    ++candidates_[*answer].answer_trials;
    return begin_trial(*answer, reference_speedup_, Role::kConfirm);
  }
  // Readers will expect the hottest line to matter, so they get a firm answer about it either way.
  const Standing& hottest = *std::ranges::max_element(field, {}, [](const Standing& standing) {
    return std::pair(standing.candidate->kind == TargetKind::kLine, standing.candidate->share);
  });
  const double hottest_interest = std::min(ceiling(*hottest.candidate), best_weighted_gain(field)) / 2;
  const auto claim = [&](const Standing& standing) {
    const Candidate& candidate = *standing.candidate;
    if (candidate.screened.count() == 0 && std::ranges::count(leads_, standing.target, &Lead::target) == 0) return 0.0;
    // Contention is a finding too. Places below the podium get their turn as the run grows long.
    const double interest = std::abs(standing.belief.mean) + standing.belief.deviation / 2;
    const double depth = standing.belief.mean < 0 || standing.place < kPodium ? 1 : standing.place - kPodium + 2.0;
    return standing.weight * std::max(interest / depth, &standing == &hottest ? hottest_interest : 0) /
           (static_cast<double>(candidate.confirms - candidate.answer_trials) + 3);
  };
  const Standing& chosen = *std::ranges::max_element(field, {}, claim);
  if (claim(chosen) == 0) return std::nullopt;

  const std::size_t turn = chosen.candidate->confirms;
  int speedup = reference_speedup_;
  if (!options_.speedups.empty()) {
    speedup = options_.speedups[turn % options_.speedups.size()];
  } else if (const double needed = std::pow(kSurenessBeforeCurve * noise_.deviation() / chosen.belief.mean, 2);
             static_cast<double>(turn) >= std::clamp(needed, kFewestConfirmsBeforeCurve, kMostConfirmsBeforeCurve)) {
    speedup = kCurveSpeedups[++candidates_[chosen.target].curve_trials % kCurveSpeedups.size()];
  }
  return begin_trial(chosen.target, speedup, Role::kConfirm);
}

Trial Planner::begin_trial(TargetId target, int speedup, Role role) {
  Candidate& candidate = candidates_[target];
  ++(role == Role::kScreen ? candidate.screens : candidate.confirms);
  ++(role == Role::kScreen ? screens_ : confirms_);
  return {target, speedup, role, random_() % 2 == 0};
}

void Planner::observe(const Pair& pair, PointId primary) {
  ++pairs_;
  if (pair.grain > std::exchange(grain_, pair.grain)) {
    for (auto& [target, stale] : candidates_) stale = {.kind = stale.kind, .share = stale.share};
    screens_ = confirms_ = 0;
  }
  const auto found = candidates_.find(pair.target);
  const Reading* baseline = find_reading(pair.baseline, primary);
  const Reading* experiment = find_reading(pair.experiment, primary);
  if (found == candidates_.end() || baseline == nullptr || experiment == nullptr) return;
  Candidate& candidate = found->second;
  if (pair.generation() > candidate.generation) {
    // Its pairs so far were too coarse or saw a backlog drain, and will not be published.
    candidate = {.kind = candidate.kind,
                 .share = candidate.share,
                 .generation = pair.generation(),
                 .confirms = options_.fixed_targets ? candidate.confirms : 0};
  }
  if (baseline->in_flight.count() > 0 && baseline->virtual_time.count() > 0) {
    in_flight_.add(to_seconds(baseline->in_flight) / to_seconds(baseline->virtual_time));
  }
  const std::optional<double> raw = bounded_gain(*baseline, *experiment);
  if (!raw || pair.generation() < candidate.generation || pair.speedup != reference_speedup_) return;

  const double gain = *raw;
  if (candidate.last_gain) noise_.add_difference(gain - *candidate.last_gain);
  candidate.last_gain = gain;
  // The limits follow the mean, so a true gain beyond them is reached in a few pairs.
  const double slack = kOutlierDeviations * noise_.deviation();
  const double tamed = std::clamp(gain, std::min(candidate.all.mean(), 0.0) - slack,
                                  std::max(candidate.all.mean(), ceiling(candidate)) + slack);
  const double counted = options_.fixed_targets ? gain : tamed;
  candidate.all.add(counted);
  if (pair.role == Role::kScreen) candidate.screened.add(counted);
}

std::vector<TargetId> Planner::leaders() const {
  constexpr std::size_t kPairsToLead = 3;
  constexpr double kLeastShareOfBest = 0.25;
  std::vector<std::pair<double, TargetId>> paying;
  for (const auto& [target, candidate] : candidates_) {
    const Evidence evidence = evidence_of(candidate.all);
    const double least = evidence.gain - kOutlierDeviations * moderated_error(evidence, noise_.deviation());
    if (candidate.all.count() >= kPairsToLead && least > 1) paying.emplace_back(evidence.gain, target);
  }
  std::ranges::sort(paying, std::greater{});
  std::vector<TargetId> targets;
  for (const auto& [gain, target] : paying) {
    if (gain >= kLeastShareOfBest * paying.front().first) targets.push_back(target);
  }
  return targets;
}

std::size_t Planner::pairs_to_settle() const {
  constexpr double kFinestTolerance = 2;
  constexpr double kToleranceOfBest = 1.0 / 3;
  constexpr std::size_t kPairsToSettle = 8;
  constexpr std::size_t kBeyondAnyRun = 1'000'000;
  const double noise = noise_.deviation();
  std::map<TargetKind, std::vector<double>> floors;
  double tolerance = kFinestTolerance;
  for (const auto& [target, candidate] : candidates_) {
    const double floor = candidate.all.mean() - sequence_radius(candidate.all, noise);
    floors[candidate.kind].push_back(floor);
    if (!options_.fixed_targets) tolerance = std::max(tolerance, kToleranceOfBest * floor);
  }
  for (auto& [kind, values] : floors) std::ranges::sort(values, std::greater{});

  const auto is_resolved = [&](const Candidate& candidate, std::size_t more) {
    const double radius = sequence_radius(candidate.all, noise, more);
    const bool is_known = radius <= tolerance && candidate.all.count() + more >= kPairsToSettle;
    if (options_.fixed_targets) return is_known;
    const std::vector<double>& rivals = floors.at(candidate.kind);
    const double to_beat = std::max(tolerance, rivals.size() >= kPodium ? rivals[kPodium - 1] : 0);
    const bool is_out = std::min(ceiling(candidate), candidate.all.mean() + radius) < to_beat;
    return is_out || (is_known && candidate.confirms + more >= kPairsToSettle / 2);
  };
  std::size_t needed = 0;
  for (const auto& [target, candidate] : candidates_) {
    std::size_t more = 0;
    while (more < kBeyondAnyRun && !is_resolved(candidate, more)) more += 1 + more / 8;
    needed += more;
  }
  return std::max(needed, kPairsToSettle - std::min(confirms_, kPairsToSettle));
}

std::string Planner::status() const {
  const auto tried = std::ranges::count_if(candidates_, [](const auto& entry) { return entry.second.all.count() > 0; });
  std::string text = std::to_string(pairs_) + (pairs_ == 1 ? " pair on " : " pairs on ") + std::to_string(tried) +
                     (tried == 1 ? " target" : " targets");
  if (const std::vector<TargetId> best = leaders(); !best.empty()) {
    text += ", best gain " + std::to_string(std::lround(candidates_.at(best.front()).all.mean())) + "%";
  }
  return text + (settled() ? ", settled" : "");
}

}  // namespace causal::experiments
