#pragma once

#include "libcausal/profile/experiments.h"

namespace causal {

/// Tells whether a target shows its gain or loss while the program runs it more for each visit.
///
/// That is how a loop looks that polls for another thread. The other thread can end the loop with a plain store, before
/// it has paid its delay, so such a gain is mostly unpaid delay. A loss is mostly our own cost in the extra turns.
class PollingJudge {
 public:
  void observe(const Pair& pair, PointId point);
  [[nodiscard]] bool sees_polling() const;

 private:
  int pairs_ = 0;
  int gains_ = 0;  ///< Of the pairs in which the target grew.
  int losses_ = 0;
};

}  // namespace causal
