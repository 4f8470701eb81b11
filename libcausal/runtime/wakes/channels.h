// Gives the two ends of a pipe, socket or event counter the same numbers, in whichever processes they are.
#pragma once

#include <sys/socket.h>

#include <cstdint>

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

struct Channel {
  std::uint64_t in = 0;    ///< What the descriptor reads from; 0 if that has no number.
  std::uint64_t out = 0;   ///< What it writes to.
  std::uint64_t file = 0;  ///< What its locks are on.
  bool may_hear_signals = false;
  bool may_only_read = false;  ///< Then closing it ends nobody's input.

  [[nodiscard]] std::uint64_t ended_by_closing() const { return may_only_read ? 0 : out; }
};

Channel channel_of(int descriptor, Nanos time);
/// Calls `visit` for the process's first descriptors. Pipes that it has inherited and never used lie among them.
void for_each_early_channel(void (*visit)(const Channel&, const protocol::Stamp&), const protocol::Stamp& stamp);
/// For a number that was closed, or that now means something else.
void forget_descriptor(int descriptor);

void note_event_counter(int descriptor);
void note_socket_pair(int one, int other);

/// The kernel does not say which two Unix sockets are connected. A listener accepts a process's connections in the
/// order in which they were made, so both ends count.
struct Connecting {
  std::uint64_t listener = 0;  ///< Its channel, if it is on this machine.
  std::uint64_t inode = 0;     ///< Of the socket, if it is counted.
  std::uint32_t turn = 0;
};

Connecting begin_connecting(int socket, const sockaddr* address, socklen_t length);
void end_connecting(const Connecting& connecting, bool has_succeeded);
void pair_accepted(int socket);

}  // namespace causal::runtime
