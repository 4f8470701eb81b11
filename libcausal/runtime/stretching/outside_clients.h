// Holds back the requests of clients outside the profile, as a slower network would. See `speedup::DueRequests`.
#pragma once

#include <poll.h>

#include "libcausal/speedup/due_requests.h"

namespace causal::runtime {

struct Thread;

struct OutsideClients {
  speedup::DueRequests requests;
  pollfd awaited[speedup::DueRequests::kMostConnections];
  protocol::Nanos woken_at;  ///< By a client, which shows just when its request came.
  bool has_waited;           ///< For a client, since the last request.
};

/// Whether the descriptor is now a connection that we accepted.
void set_accepted(int descriptor, bool is_accepted);
bool is_outside_client(int descriptor);

/// Counts once for each request.
void note_wait_for_client(Thread& thread);

/// Call when a call on descriptors has returned, before its pause. `has_moved_data`: it has read or written some.
void follow_clients(Thread& thread, bool has_moved_data);

}  // namespace causal::runtime
