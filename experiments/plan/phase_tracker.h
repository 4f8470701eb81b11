#pragma once

#include <algorithm>
#include <cstdint>

#include "libcausal/base/units.h"

namespace causal::experiments {

/// Tells from the times of a target's samples when the program was in a phase that does not run it at all.
/// A gap counts only if it is far longer than the usual one, so a target that is merely rare is always active.
class PhaseTracker {
 public:
  /// Times count from when progress began, and never go back.
  void note(Nanoseconds time) {
    if (hits_ == 0) {
      first_ = time;
    } else if (is_long(time - last_)) {
      gaps_ += time - last_;
    }
    last_ = time;
    ++hits_;
  }

  [[nodiscard]] bool is_active(Nanoseconds now) const { return hits_ > 0 && !is_long(now - last_); }

  [[nodiscard]] Nanoseconds active_time(Nanoseconds now) const {
    return now - gaps_ - (is_long(first_) ? first_ : Nanoseconds{}) - (is_active(now) ? Nanoseconds{} : now - last_);
  }

  [[nodiscard]] double share(Nanoseconds now) const {
    return now > Nanoseconds{} ? std::clamp(to_seconds(active_time(now)) / to_seconds(now), 0.0, 1.0) : 1;
  }

  /// A program that makes few units a second may well spend this long elsewhere within one unit.
  void set_unit(Nanoseconds interval) { unit_ = interval; }

 private:
  [[nodiscard]] bool is_long(Nanoseconds gap) const {
    constexpr Nanoseconds kShortestPhase = std::chrono::milliseconds(400);
    constexpr int kUsualGaps = 15;  // Random gaps are this long once in three million.
    constexpr int kUnits = 4;
    const Nanoseconds usual = hits_ > 1 ? (last_ - first_ - gaps_) / (hits_ - 1) : kShortestPhase;
    return gap > std::max({kShortestPhase, kUsualGaps * usual, kUnits * unit_});
  }

  std::int64_t hits_ = 0;
  Nanoseconds first_{};
  Nanoseconds last_{};
  Nanoseconds gaps_{};
  Nanoseconds unit_{};
};

}  // namespace causal::experiments
