#pragma once

#include "libcausal/runtime/wakes/trail.h"

namespace causal::runtime {

/// What one thread keeps to tell who woke it.
struct ThreadWakes {
  protocol::Trail trail;
  EndedWait last_wait;  ///< Also the last step of `trail`, if there is one.
  long voluntary_switches;
  bool has_slept_uncounted;
  const void* woken_with;  ///< The mutex that its last wait for a condition took again.
  protocol::Stamp before_fork;
};

}  // namespace causal::runtime
