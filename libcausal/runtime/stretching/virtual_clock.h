// With `--clock virtual`, the monotonic clocks show virtual time, which the dilation slows.
#pragma once

#include "libcausal/runtime/runtime.h"
#include "libcausal/speedup/tuning.h"

namespace causal::runtime {

inline bool is_virtual(clockid_t clock) {
  return process.settings.virtual_clock &&
         (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE);
}

inline double dilation() {
  const protocol::ExperimentBoard& board = process.shared->board;
  return now() > board.expiry.load(kRelaxed) ? 1 : board.current().pace.dilation();
}

inline Nanos read_virtual_clock(clockid_t clock) {
  const Nanos time = process.shared->board.virtual_clock(now());
  return clock == CLOCK_MONOTONIC_RAW ? time + process.settings.raw_clock_offset : time;
}

/// When the real clock `clock` will show what the virtual one shows at `deadline`. The window may end at any moment, so
/// a long wait is not all taken to be dilated: it may be too short, but is hardly too long.
inline Nanos to_real_time(clockid_t clock, Nanos deadline) {
  const Nanos left = std::max<Nanos>(0, deadline - read_virtual_clock(clock));
  const Nanos dilated = protocol::times(std::min(left, speedup::kLongestPause), dilation());
  return read_clock(clock == CLOCK_MONOTONIC_RAW ? clock : CLOCK_MONOTONIC) + std::max(left, dilated);
}

}  // namespace causal::runtime
