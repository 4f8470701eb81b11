// Limits how many calls that wait for nobody, such as those to a free mutex, a thread spends time on.
#pragma once

#include "libcausal/protocol/ledger.h"

namespace causal::runtime {

/// It goes by the clock, since ticks can miss a thread that works in bursts. All zeros is its first state.
class FineCallBudget {
 public:
  /// Each costs about 100 ns, so these take a few percent of a millisecond.
  static constexpr int kCallsPerMillisecond = 250;
  /// After too many calls, they are tried again this many ticks later.
  static constexpr int kBarredTicks = 32;

  /// The number of calls that must last for `span` from `now`.
  int grant(protocol::Nanos now, protocol::Nanos span) {
    lasts_until_ = now + span;
    return static_cast<int>(kCallsPerMillisecond * span / protocol::kMillisecond);
  }

  /// The last grant is used up.
  bool may_renew(protocol::Nanos now) {
    if (now < lasts_until_) barred_ticks_ = kBarredTicks;
    lasts_until_ = 0;
    return barred_ticks_ == 0;
  }

  void note_tick() { barred_ticks_ -= barred_ticks_ > 0 ? 1 : 0; }

 private:
  protocol::Nanos lasts_until_;
  int barred_ticks_;
};

}  // namespace causal::runtime
