// Limits how many calls that wait for nobody, such as those to a free mutex, a thread spends time on.
#pragma once

#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// It goes by the clock, since ticks can miss a thread that works in bursts. All zeros is its first state.
class CheapCallBudget {
 public:
  /// The number of calls that must last for `span` from `now`.
  int grant(Nanos now, Nanos span) {
    lasts_until_ = now + span;
    return static_cast<int>(kCheapCallsPerMillisecond * span / kMillisecond);
  }

  /// The last grant is used up.
  bool may_renew(Nanos now) {
    if (now < lasts_until_) barred_for_ = kTimeWithoutCheapCalls;
    lasts_until_ = 0;
    return !is_barred();
  }

  [[nodiscard]] bool is_barred() const { return barred_for_ > 0; }
  void note_run(Nanos time) { barred_for_ -= std::min(barred_for_, time); }

 private:
  Nanos lasts_until_;
  Nanos barred_for_;
};

}  // namespace causal::speedup
