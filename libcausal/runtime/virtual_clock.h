// With `--clock virtual`, the monotonic clocks run behind real time by the global delay.
#pragma once

#include "libcausal/runtime/runtime.h"

namespace causal::runtime {

inline bool is_virtual(clockid_t clock) {
  return process.settings.virtual_clock &&
         (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_MONOTONIC_COARSE);
}

inline Nanos read_virtual_clock(clockid_t clock) {
  const Nanos time = process.shared->ledger.virtual_clock(now());
  return clock == CLOCK_MONOTONIC_RAW ? time + process.settings.raw_clock_offset : time;
}

/// When the real clock will show what the virtual one shows at `deadline`, if no more delay accrues.
inline Nanos to_real_time(Nanos deadline) { return deadline + process.shared->ledger.delay_at(now()); }

}  // namespace causal::runtime
