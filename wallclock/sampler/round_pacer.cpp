#include "wallclock/sampler/round_pacer.h"

#include <algorithm>

namespace causal::wallclock {
namespace {

/// The share of one core that rounds may take at an always-on rate, or from a program that wants every core.
constexpr double kLeastBudget = 0.004;
constexpr int kHighestAlwaysOnRate = 100;
/// Otherwise a higher rate buys a higher budget: 10% at 1000 Hz.
constexpr double kSecondsPerRound = 100e-6;
constexpr double kLongestPeriod = 0.1;
constexpr double kSmoothing = 1.0 / 32;

}  // namespace

RoundPacer::RoundPacer(int rate, bool takes_cpu_samples)
    : asked_period_(1.0 / rate),
      period_(asked_period_),
      spare_budget_(rate <= kHighestAlwaysOnRate ? kLeastBudget
                                                 : kSecondsPerRound * rate * (takes_cpu_samples ? 2 : 1)),
      crowded_budget_(takes_cpu_samples ? spare_budget_ : kLeastBudget) {}

Nanoseconds RoundPacer::next_gap(Nanoseconds cost, bool has_spare_core) {
  // Reading a module's symbols is dear, but happens once.
  const double routine_cost = std::min(to_seconds(cost), 8 * std::max(cost_, kSecondsPerRound));
  cost_ += kSmoothing * (routine_cost - cost_);
  crowding_ += kSmoothing * ((has_spare_core ? 0 : 1) - crowding_);
  const double affordable = cost_ * std::max(crowding_ / crowded_budget_, 1 / spare_budget_);
  period_ = std::max(asked_period_, std::min(affordable, kLongestPeriod));
  // Even gaps would fall in step with a program that runs on a timer.
  return from_seconds(period_ * std::uniform_real_distribution(0.5, 1.5)(random_));
}

}  // namespace causal::wallclock
