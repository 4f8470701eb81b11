// What is at the other end of a descriptor.
#pragma once

#include "libcausal/protocol/records.h"

namespace causal::runtime {

struct Wait {
  protocol::WaitKind kind = protocol::WaitKind::kNone;
  bool is_outside = false;  ///< No profiled thread ends it.
};

/// Asks the kernel each time, since a descriptor can be closed and reused in many ways that we do not see.
Wait wait_on(int descriptor);

/// Notes that a profiled process holds the socket's local port.
void note_own_port(int socket);
void note_accepted(int socket);

/// Timers have no type of their own in `fstat`.
void note_timer(int descriptor, bool is_monotonic);
bool is_monotonic_timer(int descriptor);

}  // namespace causal::runtime
