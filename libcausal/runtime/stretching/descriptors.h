// What is at the other end of a descriptor.
#pragma once

#include "libcausal/speedup/host.h"

namespace causal::runtime {

struct FarEnd {
  speedup::Wait wait;
  const void* channel = nullptr;  ///< The same at both ends, where they have anything in common. It is no address.
};

/// A descriptor can be closed and reused in many ways that we do not see, so an answer is kept for one window at most.
FarEnd far_end_of(int descriptor);
void forget_far_end(int descriptor);

/// Which descriptor an event of an epoll set stands for; -1 if that is not known.
void note_watched(int epoll, std::uint64_t data, int descriptor);
int watched_descriptor(int epoll, std::uint64_t data);

/// Notes that a profiled process holds the socket's local port.
void note_own_port(int socket);
void note_accepted(int socket);

}  // namespace causal::runtime
