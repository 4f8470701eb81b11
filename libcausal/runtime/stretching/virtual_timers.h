// With `--clock virtual`, the program's timers run in virtual time. The kernel knows only real time, so each is set
// again whenever the dilation changes.
#pragma once

#include <ctime>

#include "libcausal/runtime/system.h"

namespace causal::runtime {

/// One of the kernel's timers.
struct Timer {
  /// Sets it relative to now, as libc does, or only reads it if `setting` is null. 0 for success.
  int (*exchange)(std::intptr_t id, const itimerspec* setting, itimerspec* previous) = nullptr;
  std::intptr_t id = 0;
};

/// For a new timer. Setting it again would lose an expiry that the program has not taken yet, so that must be told: by
/// its pending `signal`, or with 0 by its descriptor.
void follow_timer(Timer timer, clockid_t clock, int signal);
void forget_timer(Timer timer);
/// A child of `fork` has none of its own.
void forget_all_timers();

/// Sets the timer if there is a `setting`, and reads it, both in virtual time. False if it is not followed.
bool exchange_virtually(Timer timer, bool is_absolute, const itimerspec* setting, itimerspec* previous, int& result);

/// Call often. Async-signal-safe.
void adjust_timers();

}  // namespace causal::runtime
