#include "experiments/plan/hot_lock.h"

namespace causal {

void HotLockJudge::observe(const Window& experiment, std::uint64_t lock_waits, Nanoseconds held) {
  if (experiment.delay == Nanoseconds{}) return;
  lock_waits_ += static_cast<double>(lock_waits);
  held_seconds_ += to_seconds(held);
  real_seconds_ += to_seconds(experiment.real_time);
  virtual_seconds_ += to_seconds(experiment.real_time - experiment.delay);
}

bool HotLockJudge::sees_hot_lock() const {
  // A window or two may hold a chance burst.
  constexpr double kLeastSeconds = 0.1;
  // Gains began to read low at about these rates of waits. A pause with the lock held does harm much sooner.
  constexpr double kMostWaitsPerSecond = 10'000;
  constexpr double kMostWaitsPerSecondIfHeld = 1'000;
  constexpr double kLeastHeldShare = 0.025;
  const bool is_held = held_seconds_ > kLeastHeldShare * real_seconds_;
  return real_seconds_ >= kLeastSeconds &&
         lock_waits_ > (is_held ? kMostWaitsPerSecondIfHeld : kMostWaitsPerSecond) * virtual_seconds_;
}

}  // namespace causal
