#pragma once

#include <cstdint>

#include "libcausal/base/units.h"

namespace causal::experiments {

/// Tells whether a program that waits for the clock, or for outside clients, has stopped waiting.
///
/// One that keeps to a schedule falls behind while it is stretched, and then works flat out until it has caught up.
/// A plain window at that time would not show its usual rate.
class Slack {
 public:
  /// Takes a time in which the program was left alone, and was not catching up.
  void observe_plain(std::uint64_t outside_waits, std::uint64_t visits, Nanoseconds time) {
    waits_ = waits_ / 2 + static_cast<double>(outside_waits);
    visits_ = visits_ / 2 + static_cast<double>(visits);
    seconds_ = seconds_ / 2 + to_seconds(time);
  }

  /// Whether it waits for many of its visits. A timer for housekeeping does not.
  [[nodiscard]] bool exists() const { return waits_ >= kTellingWaits; }

  [[nodiscard]] bool is_lost_in(std::uint64_t outside_waits, std::uint64_t visits) const {
    const double usual = visits_ > 0 ? waits_ * static_cast<double>(visits) / visits_ : 0;
    return usual >= kTellingWaits && 2 * static_cast<double>(outside_waits) < usual;
  }

  /// How long to look before `is_back_in` can tell.
  [[nodiscard]] Nanoseconds telling_time() const { return from_seconds(kTellingWaits * seconds_ / waits_); }
  static bool is_back_in(std::uint64_t outside_waits) { return 2 * static_cast<double>(outside_waits) > kTellingWaits; }

 private:
  static constexpr double kTellingWaits = 3;

  double waits_ = 0;
  double visits_ = 0;
  double seconds_ = 0;
};

}  // namespace causal::experiments
