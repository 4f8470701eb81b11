#include "libcausal/runtime/wakes/channels.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>

#include "libcausal/runtime/shared_cache.h"
#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/stretching/endpoint.h"
#include "libcausal/runtime/wakes/stamps.h"

namespace causal::runtime {
namespace {

using protocol::mix;

/// Keeps the numbers of different kinds of channel apart.
enum Space : std::uint8_t { kPipe = 1, kPorts, kPort, kName, kPair, kCounter, kInode, kConnected, kAccepted };

std::uint64_t number_in(Space space, std::uint64_t first, std::uint64_t second = 0) {
  return mix(mix(mix(0, space), first), second);
}

struct KnownChannel {
  Channel channel;
  Nanos good_until;
};

SharedCache<KnownChannel, 1 << 14> channels;
/// All event counters have one inode. So one is known by who made it and when, which a fork leaves as it is.
SharedCache<std::uint64_t, 1 << 10> counters;

std::atomic<std::uint32_t> connects_begun;
std::atomic<std::uint32_t> connects_ended;

auto& links() { return process.shared->wake_board.links; }

std::uint64_t inode_of(int descriptor) {
  struct stat status {};
  kernel(SYS_fstat, descriptor, &status);
  return status.st_ino;
}

/// By the last part of its path, since the two ends may reach it from different folders.
std::uint64_t unix_listener(const sockaddr_un& address, std::size_t length) {
  const bool is_abstract = address.sun_path[0] == '\0';
  std::uint64_t name = 0;
  for (std::size_t i = 0; i + sizeof address.sun_family < std::min(length, sizeof address); ++i) {
    const char letter = address.sun_path[i];
    if (letter == '\0' && !is_abstract) break;
    name = letter == '/' && !is_abstract ? 0 : mix(name, static_cast<unsigned char>(letter));
  }
  return number_in(kName, name);
}

std::uint64_t own_unix_name(int socket) {
  sockaddr_un own{};
  socklen_t length = sizeof own;
  kernel(SYS_getsockname, socket, &own, &length);
  return unix_listener(own, length);
}

Channel channel_of_socket(int socket, std::uint64_t inode) {
  if (const auto link = links().find(number_in(kInode, inode))) return {.in = *link, .out = *link ^ 1};
  const Endpoint own(SYS_getsockname, socket);
  const Endpoint peer(SYS_getpeername, socket);
  if (own.family() == AF_UNIX) return {.in = peer.family() == AF_UNSPEC ? own_unix_name(socket) : 0};
  if (!own.has_port()) return {};
  if (!peer.has_port()) return {.in = number_in(kPort, own.port())};
  if (!is_on_this_machine(peer, own)) return {};
  return {.in = number_in(kPorts, peer.port(), own.port()), .out = number_in(kPorts, own.port(), peer.port())};
}

Channel ask_for_channel(int descriptor) {
  struct stat status {};
  if (kernel(SYS_fstat, descriptor, &status) != 0) return {};
  if (S_ISSOCK(status.st_mode)) return channel_of_socket(descriptor, status.st_ino);
  if (S_ISFIFO(status.st_mode)) {
    const std::uint64_t pipe = number_in(kPipe, status.st_dev, status.st_ino);
    // Reading nothing does nothing, but fails at the end for writing.
    return {.in = pipe, .out = pipe, .may_only_read = kernel(SYS_read, descriptor, &status, 0) != -EBADF};
  }
  if (std::uint64_t counter = 0; counters.find(descriptor, counter) && counter != 0)
    return {.in = counter, .out = counter};
  // Descriptors for signals and for processes have no contents.
  return {.file = number_in(kInode, status.st_dev, status.st_ino),
          .may_hear_signals = status.st_size == 0 && !S_ISCHR(status.st_mode)};
}

/// Counts one more connection of a client to a listener, as seen from one end.
std::uint64_t next_link(Space end, int client, std::uint64_t listener) {
  const std::uint64_t key = number_in(end, client, listener);
  const std::uint64_t count = links().find(key).value_or(0) + 1;
  links().store(key, count);
  return number_in(kPair, number_in(kConnected, client, listener), count);
}

}  // namespace

Channel channel_of(int descriptor, Nanos time) {
  // libc closes some descriptors where no wrapper sees it.
  constexpr Nanos kTrustedFor = kSecond;
  KnownChannel known{};
  if (descriptor < 0) return {};
  if (channels.find(descriptor, known) && time < known.good_until) return known.channel;
  known = {ask_for_channel(descriptor), time + kTrustedFor};
  channels.store(descriptor, known);
  return known.channel;
}

void for_each_early_channel(void (*visit)(const Channel&, const protocol::Stamp&), const protocol::Stamp& stamp) {
  constexpr int kEarly = 128;
  pollfd set[kEarly];
  for (int descriptor = 0; descriptor < kEarly; ++descriptor) set[descriptor] = {.fd = descriptor};
  const timespec no_wait{};
  if (kernel(SYS_ppoll, set, kEarly, &no_wait) < 0) return;
  for (const pollfd& entry : set) {
    if ((entry.revents & POLLNVAL) == 0) visit(ask_for_channel(entry.fd), stamp);
  }
}

void forget_descriptor(int descriptor) {
  if (is_experimenting() || traced_thread() != nullptr) forget_far_end(descriptor);
  if (KnownChannel known{}; channels.find(descriptor, known)) channels.store(descriptor, {});
  // A child of `vfork` closes its own copy, but has its parent's memory.
  if (std::uint64_t counter = 0; counters.find(descriptor, counter) && counter != 0 && is_own_process())
    counters.store(descriptor, 0);
}

void note_event_counter(int descriptor) {
  forget_descriptor(descriptor);
  counters.store(descriptor, number_in(kCounter, process.pid, now()));
}

void note_socket_pair(int one, int other) {
  const std::uint64_t first = inode_of(one);
  const std::uint64_t link = number_in(kPair, first);
  links().store(number_in(kInode, first), link);
  links().store(number_in(kInode, inode_of(other)), link ^ 1);
  forget_descriptor(one);
  forget_descriptor(other);
}

Connecting begin_connecting(int socket, const sockaddr* address, socklen_t length) {
  // The call must be left to fail on a bad address.
  constexpr std::size_t kTriedBytes = 8;
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::size_t size = std::min<std::size_t>(length, sizeof(sockaddr_un));
  if (!is_readable(first) || (size > kTriedBytes && !is_readable(first + size - kTriedBytes))) return {};
  sockaddr_un copy{};
  __builtin_memcpy(&copy, address, size);
  if (copy.sun_family != AF_UNIX) {
    const Endpoint peer(&copy);
    return {.listener = peer.has_port() && peer.is_loopback() ? number_in(kPort, peer.port()) : 0};
  }
  const Connecting connecting{unix_listener(copy, size), inode_of(socket), connects_begun.fetch_add(1)};
  const std::uint64_t link = next_link(kConnected, process.pid, connecting.listener);
  if (connects_ended.load() == connecting.turn) links().store(number_in(kInode, connecting.inode), link);
  return connecting;
}

void end_connecting(const Connecting& connecting, bool has_succeeded) {
  if (connecting.inode == 0) return;
  // Two threads that connect at once may have come in either order, so their sockets match nobody's.
  if (connects_begun.load() != connecting.turn + 1 || !has_succeeded)
    links().store(number_in(kInode, connecting.inode), number_in(kPair, connecting.inode));
  const std::uint64_t count = number_in(kConnected, process.pid, connecting.listener);
  if (!has_succeeded) links().store(count, links().find(count).value_or(1) - 1);
  connects_ended.fetch_add(1);
}

void pair_accepted(int socket) {
  const int client = owner_of_peer(socket);
  if (client == 0 || !process.shared->peers.processes.contains(client)) return;
  links().store(number_in(kInode, inode_of(socket)), next_link(kAccepted, client, own_unix_name(socket)) ^ 1);
}

}  // namespace causal::runtime
