#pragma once

#include <cstdint>

#include "libcausal/profile/experiments.h"

namespace causal {

/// Tells whether a target's experiments meet a lock so hot that their gain is likely to read low.
///
/// Such a lock's throughput follows how threads fall in and out of step, and every pause disturbs that.
class HotLockJudge {
 public:
  /// `held` is the delay that threads paid with a lock that they had just waited for.
  void observe(const Window& experiment, std::uint64_t lock_waits, Nanoseconds held);
  [[nodiscard]] bool sees_hot_lock() const;

 private:
  double lock_waits_ = 0;
  double held_seconds_ = 0;
  double real_seconds_ = 0;
  double virtual_seconds_ = 0;
};

}  // namespace causal
