#include "experiments/plan/slowdown_budget.h"

#include <algorithm>

namespace causal::experiments {
namespace {

constexpr std::chrono::seconds kSpan(5);
/// What a busy server loses to being watched, with no pace.
constexpr double kStandingLoss = 0.04;
/// A stretched program that passes the self-check can be this much slower than its pace says.
constexpr double kOverrun = 1.2;

double loss_at(double slowness) { return slowness > 1 ? 1 - 1 / (kOverrun * slowness) : 0; }

}  // namespace

SlowdownBudget::SlowdownBudget(double limit) : rate_(1 - (1 - limit) / (1 - kStandingLoss)) {}

void SlowdownBudget::note_pace(Nanoseconds now, double slowness) {
  while (changes_.size() > 1 && changes_[1].time < now - kSpan) changes_.pop_front();
  changes_.push_back({now, loss_at(slowness)});
}

double SlowdownBudget::seconds_lost(Nanoseconds from, Nanoseconds now) const {
  double lost = 0;
  for (auto change = changes_.rbegin(); change != changes_.rend() && now > from; now = change++->time)
    lost += change->loss * to_seconds(now - std::max(from, change->time));
  return lost;
}

Nanoseconds SlowdownBudget::longest(double slowness) const {
  return loss_at(slowness) <= rate_ ? kNoLimit : from_seconds(rate_ * to_seconds(kSpan) / loss_at(slowness));
}

Nanoseconds SlowdownBudget::allowance(Nanoseconds now, double slowness) const {
  if (rate_ >= 1 || slowness <= 1) return kNoLimit;
  const double lost = seconds_lost(now - kSpan, now);
  if (lost == 0) return longest(slowness);
  return from_seconds(std::max(0.0, rate_ * to_seconds(kSpan) - lost) / loss_at(slowness));
}

bool SlowdownBudget::is_ahead(Nanoseconds now) const {
  constexpr std::chrono::seconds kEvenOver(1);
  // The rest is kept for windows that run long. Dropping those would bias the gains.
  constexpr double kPlannedPart = 0.8;
  return rate_ < 1 && seconds_lost(now - kEvenOver, now) > kPlannedPart * rate_ * to_seconds(kEvenOver);
}

}  // namespace causal::experiments
