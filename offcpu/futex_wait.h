#pragma once

#include "offcpu/classify.h"

namespace causal::offcpu {

/// Locks, conditions and joins all wait in `futex`. Their memory and the names of their callers tell them apart.
Wait classify_futex(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe);

/// Who holds the lock that a futex call waits for, or 0. A lock changes hands while its waiters sleep.
int lock_holder(const BlockedCall& call, WaitProbe& probe);

}  // namespace causal::offcpu
