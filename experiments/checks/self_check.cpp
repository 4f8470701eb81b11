#include "experiments/checks/self_check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {
namespace {

/// In percent of the time. A wake's latency changes by about this much with how long its core was idle.
constexpr double kUsualEscape = 5;
/// Our own presence makes control windows take longer, and with fine ticks it is known only roughly. Experiments
/// suffer it alike, so it cancels.
constexpr double kOwnDisturbance = 20;
/// Without contention, a speedup gains no more than a slowdown of the same size loses. Ending a convoy gains more.
constexpr double kGainOverLoss = 2;
/// An error that would change nobody's plans: this many points, or this part of the gain.
constexpr double kHarmlessError = 4;
constexpr double kHarmlessPart = 0.2;

std::optional<Estimate> estimate_with_interval(const PairList& pairs, PointId point, Metric metric) {
  const std::optional<Measurement> measured = measure_gain(pairs, point, metric);
  return measured && measured->estimate.interval ? std::optional(measured->estimate) : std::nullopt;
}

Interval interval_of(const Estimate& estimate) {
  return estimate.interval.value_or(Interval{estimate.gain, estimate.gain});
}

/// The size that the estimate has at least.
double sure_size(const Estimate& estimate) {
  const auto [low, high] = interval_of(estimate);
  return std::max({0.0, low, -high});
}

/// Chance adds its variance to the square of an estimate, so a noisy estimate of nothing is seldom small.
double size_less_chance(const Estimate& estimate) {
  return std::sqrt(std::max(0.0, estimate.gain * estimate.gain - estimate.error * estimate.error));
}

Estimate loss_per_point(const Estimate& slowed, int slowdown) {
  const auto [low, high] = interval_of(slowed);
  return scaled({-slowed.gain, Interval{-high, -low}, slowed.error, slowed.p_value, slowed.pairs}, 1.0 / slowdown);
}

/// Before a target's lead-in was lengthened, its control windows drained what its experiments had queued.
PairList with_latest_lead_in(PairList controls) {
  std::map<TargetId, int> latest;
  for (const Pair* control : controls) latest[control->target] = std::max(latest[control->target], control->washout);
  std::erase_if(controls, [&](const Pair* control) { return control->washout < latest[control->target]; });
  return controls;
}

}  // namespace

Witnesses hear_witnesses(std::span<const Pair> checks, TargetId target, int grain, PointId point, Metric metric) {
  Witnesses witnesses{.has_fine_ticks = grain > 0};
  PairList controls;
  std::map<int, PairList> slowdowns;
  std::map<Escape, std::size_t> causes;
  for (const Pair& check : checks) {
    if (check.grain != grain) continue;
    if (check.role == Role::kControl) controls.push_back(&check), ++causes[check.escape];
    // Where latency needed fine ticks, a slowdown without them falls beside the requests.
    const bool is_blind = metric != Metric::kTimePerUnit && grain > 0 && check.experiment.delay == Nanoseconds{};
    if (check.role == Role::kSlowdown && check.target == target && !is_blind)
      slowdowns[check.speedup].push_back(&check);
  }
  witnesses.control = estimate_with_interval(with_latest_lead_in(controls), point, metric);
  if (!witnesses.control) witnesses.control = estimate_with_interval(controls, point, metric);
  if (!causes.empty())
    witnesses.cause = std::ranges::max_element(causes, {}, [](const auto& cause) { return cause.second; })->first;
  for (const auto& [slowdown, pairs] : slowdowns) {
    const std::optional<Estimate> slowed = estimate_with_interval(pairs, point, metric);
    if (!slowed || slowdown == 0) continue;
    const Estimate limit = loss_per_point(*slowed, slowdown);
    if (!witnesses.limit || interval_of(limit).high < interval_of(*witnesses.limit).high) witnesses.limit = limit;
  }
  return witnesses;
}

bool is_off(const Witnesses& witnesses) {
  if (!witnesses.control) return false;
  const bool is_short = witnesses.control->gain > 0;
  return sure_size(*witnesses.control) > (is_short && !witnesses.has_fine_ticks ? kUsualEscape : kOwnDisturbance);
}

bool cannot_gain(const Witnesses& witnesses) {
  const bool has_slack = witnesses.cause == Escape::kOwnSchedule || witnesses.cause == Escape::kOutsideClients;
  if (!has_slack || !witnesses.control || !witnesses.limit) return false;
  const Estimate most = scaled(*witnesses.limit, kUsualSpeedup);
  return witnesses.control->gain > 0 && is_off(witnesses) && interval_of(most).low < 1 && most.gain < kHarmlessError;
}

Estimate no_gain(const Witnesses& witnesses, int speedup, std::size_t pairs) {
  const Estimate most = scaled(witnesses.limit.value_or(Estimate{}), speedup);
  const double margin = std::max(interval_of(most).high, interval_of(most).high - most.gain);
  return {.interval = Interval{-margin, margin}, .error = most.error, .pairs = pairs};
}

std::optional<SelfCheck> check_gain(const Witnesses& witnesses, const Estimate& estimate, int speedup, double ceiling) {
  if (!witnesses.control || speedup == 0) return std::nullopt;
  const double gain = estimate.gain;
  // The gain could be off by this much whatever has escaped: the true one lies between none and the limit.
  double room = std::max(ceiling, std::abs(gain));
  double excess = 0;
  double sure_excess = 0;
  // Where threads meet more finely than they pause, a slowdown is as blind as a speedup.
  const bool lacks_ticks = witnesses.cause == Escape::kNoFineTicks;
  if (witnesses.limit && !lacks_ticks && witnesses.cause != Escape::kHotLock) {
    const Estimate most = scaled(*witnesses.limit, speedup);
    const double limit = kGainOverLoss * std::max(0.0, interval_of(most).high);
    room = std::min(room, std::max(std::abs(gain), (cannot_gain(witnesses) ? 0 : limit) - gain));
    sure_excess = estimate.interval ? estimate.interval->low - limit : 0;
    excess = sure_excess > 0 ? gain - std::max(0.0, most.gain) : 0;
  }
  // Taking the gain against plain windows in place of control ones would move it by this much.
  const auto error_of = [&](double escaped) { return std::min(room, escaped * std::abs(1 - gain / 100)); };
  const double harmless = std::max(kHarmlessError, kHarmlessPart * std::abs(gain));
  // Such threads pause all at once in a control window, which can then look right.
  if (lacks_ticks) excess = room;
  const bool has_escaped =
      lacks_ticks ? room > harmless : is_off(witnesses) && error_of(sure_size(*witnesses.control)) > harmless;
  return SelfCheck{.passed = !has_escaped && sure_excess <= harmless,
                   .error = std::max(error_of(size_less_chance(*witnesses.control)), excess),
                   .escaped = witnesses.control->gain,
                   .cause = witnesses.cause,
                   .is_contradicted = !has_escaped && sure_excess > harmless};
}

Estimate widened(Estimate estimate, double error, bool has_passed) {
  if (!estimate.interval) return estimate;
  if (has_passed) error = std::min(error, sure_size(estimate));
  const auto widen = [=](double margin) { return has_passed ? std::hypot(margin, error) : margin + error; };
  const auto [low, high] = *estimate.interval;
  estimate.interval = {estimate.gain - widen(estimate.gain - low),
                       std::min(estimate.gain + widen(high - estimate.gain), 100.0)};
  if (!has_passed) estimate.error = std::hypot(estimate.error, error / 2);
  return estimate;
}

}  // namespace causal::experiments
