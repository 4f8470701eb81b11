// The kernel treats a stop as a signal, so a call that is under way may return with only a part of its work done. A
// program with no signal handler has no reason to expect that. This works out the calls that do the rest.
#pragma once

#include <optional>

#include "wallclock/stacks/processor.h"

namespace causal::wallclock {

/// A call that does some or all of what is left of one that thread `tid` made, and whose result adds to `done`.
/// Nothing if `call` is complete, or may return early by its nature.
std::optional<outside::SystemCall> remainder_of(int tid, const outside::SystemCall& call, std::uint64_t done);

}  // namespace causal::wallclock
