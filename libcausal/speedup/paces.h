// The paces that experiments are made of.
#pragma once

#include "libcausal/protocol/pace.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

using protocol::Pace;

/// How often threads pause between their calls. With no period, that is at the scheduler's ticks.
struct Grain {
  Nanos period = 0;
  Nanos tick_cost = 0;
  Nanos hidden_tick_cost = 0;  ///< A part of `tick_cost`.

  /// Ticks slow the target too. Everything is stretched at least that much, so that their cost changes no proportion.
  [[nodiscard]] constexpr double least_dilation() const {
    return period == 0 ? kLeastDilation
                       : 1 + kFineTickHeadroom * static_cast<double>(tick_cost) / static_cast<double>(period);
  }
};

/// A program that is `dilation` times slower, in which the target takes `target_time` times as long as its due.
constexpr Pace pace_of(double dilation, double target_time, Grain grain) {
  return {static_cast<float>(dilation - 1), static_cast<float>(dilation * target_time - 1), grain.period,
          grain.hidden_tick_cost};
}

/// The least dilation in which the target can be `speedup` faster, from 0 to below 1.
constexpr double dilation_for(double speedup, Grain grain) { return grain.least_dilation() / (1 - speedup); }

/// The target is faster than the rest.
constexpr Pace experiment_pace(double speedup, Grain grain) {
  return pace_of(dilation_for(speedup, grain), 1 - speedup, grain);
}

/// The same program with no speedup: all of it is stretched alike.
constexpr Pace control_pace(double speedup, Grain grain) { return pace_of(dilation_for(speedup, grain), 1, grain); }

}  // namespace causal::speedup
