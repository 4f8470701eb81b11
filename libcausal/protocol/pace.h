#pragma once

#include "libcausal/protocol/time.h"

namespace causal::protocol {

/// How much longer than it would, the program's time is made to last. All zeros leaves the program alone.
struct Pace {
  float added_to_rest = 0;     ///< For each unit of time outside the target.
  float added_to_target = 0;   ///< For each unit of time in it.
  Nanos fine_period = 0;       ///< How long a thread runs between fine ticks; 0 for none.
  Nanos hidden_tick_cost = 0;  ///< What each of those takes from the thread that its handler cannot time.

  float chill = 0;  ///< How much longer running takes by itself at this pace, as caches cool during the pauses.

  /// Real time over virtual time.
  [[nodiscard]] constexpr double dilation() const { return 1.0 + added_to_rest; }
  [[nodiscard]] constexpr bool dilates() const { return added_to_rest > 0; }
  [[nodiscard]] constexpr bool is_plain() const { return !dilates() && added_to_target <= 0; }

  [[nodiscard]] constexpr bool is_sound() const {
    constexpr float kMostAdded = 1000;
    return added_to_rest >= 0 && added_to_rest < kMostAdded && added_to_target >= 0 && added_to_target < kMostAdded &&
           chill >= 0 && chill <= added_to_rest && fine_period >= 0 && fine_period < kSecond;
  }

  /// The pause that `time` calls for, of which `in_target` was in the target.
  [[nodiscard]] constexpr Nanos pause_for(Nanos time, Nanos in_target) const {
    return times(time - in_target, added_to_rest) + times(in_target, added_to_target);
  }

  /// The same for time on a core, a part of which is `chill`.
  [[nodiscard]] constexpr Nanos pause_for_running(Nanos time, Nanos in_target) const {
    return chill == 0 ? pause_for(time, in_target) : times(time + pause_for(time, in_target), 1 / (1.0 + chill)) - time;
  }

  friend constexpr bool operator==(const Pace&, const Pace&) = default;
};

struct Experiment {
  std::uint32_t epoch = 0;   ///< Rises with each change.
  std::uint32_t target = 0;  ///< The same number whenever the same target is meant; 0 for none.
  std::uint32_t ranges = 0;  ///< Which of `ExperimentBoard::targets` holds it.
  Pace pace;
  Nanos unit = 0;  ///< The usual time between visits to the progress point, if there is one.
  Nanos began = 0;
  Nanos lag = 0;  ///< How far virtual time was behind real time when it began.

  [[nodiscard]] constexpr Nanos lag_at(Nanos now) const {
    return lag + times(std::max<Nanos>(0, now - began), 1 - 1 / pace.dilation());
  }
};

}  // namespace causal::protocol
