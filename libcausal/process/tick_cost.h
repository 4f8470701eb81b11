#pragma once

#include "libcausal/base/units.h"

namespace causal::process {

/// What a timer's signal costs a running thread on this machine: from 2 µs on a real one to 40 µs in a nested guest.
struct TickCost {
  Nanoseconds whole{};
  Nanoseconds hidden{};  ///< The part that a handler cannot time: before the timer is due, and after the handler's end.
};

/// Takes a few milliseconds, in which the tick signal has another handler. Zero if there is no timer to be had.
TickCost measure_tick_cost();

}  // namespace causal::process
