#include "libcausal/runtime/descriptors.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

using protocol::WaitKind;

/// By descriptor number, cut to 16 bits.
std::atomic<bool> monotonic_timers[1 << 16];

struct Endpoint {
  union {
    sockaddr_in6 v6;
    sockaddr_in v4;
  };

  /// `call` is getsockname or getpeername. The family stays 0 if that fails.
  Endpoint(long call, int socket) : v6{} {
    socklen_t size = sizeof v6;
    kernel(call, socket, &v6, &size);
  }

  [[nodiscard]] int family() const { return v6.sin6_family; }
  [[nodiscard]] bool has_port() const { return family() == AF_INET || family() == AF_INET6; }
  [[nodiscard]] std::uint16_t port() const { return v6.sin6_port; }
};

bool is_on_this_machine(const Endpoint& peer, const Endpoint& own) {
  constexpr std::uint8_t kLoopbackNetwork = 127;
  if (peer.family() == AF_INET6) return __builtin_memcmp(&peer.v6.sin6_addr, &own.v6.sin6_addr, sizeof(in6_addr)) == 0;
  return peer.v4.sin_addr.s_addr == own.v4.sin_addr.s_addr ||
         *reinterpret_cast<const std::uint8_t*>(&peer.v4.sin_addr) == kLoopbackNetwork;
}

bool has_profiled_owner(int unix_socket) {
  ucred owner{};
  socklen_t size = sizeof owner;
  kernel(SYS_getsockopt, unix_socket, SOL_SOCKET, SO_PEERCRED, &owner, &size);
  return process.shared->peers.processes.contains(owner.pid);
}

bool has_profiled_peer(int socket) {
  const Endpoint peer(SYS_getpeername, socket);
  // A listener, or a socket for datagrams: anybody may be next. Taking that for a peer never invents a gain.
  if (peer.family() == AF_UNSPEC) return true;
  if (peer.family() == AF_UNIX) return has_profiled_owner(socket);
  return peer.has_port() && process.shared->peers.own_ports.contains(peer.port()) &&
         is_on_this_machine(peer, Endpoint(SYS_getsockname, socket));
}

bool is_timer(int descriptor) {
  itimerspec setting{};
  return kernel(SYS_timerfd_gettime, descriptor, &setting) == 0;
}

}  // namespace

Wait wait_on(int descriptor) {
  struct stat status {};
  if (kernel(SYS_fstat, descriptor, &status) != 0) return {WaitKind::kOther, false};
  switch (status.st_mode & S_IFMT) {
    case S_IFSOCK:
      return {WaitKind::kNetwork, !has_profiled_peer(descriptor)};
    case S_IFIFO: {
      const auto& inherited = process.settings.inherited_pipes;
      return {WaitKind::kPipe,
              std::find(std::begin(inherited), std::end(inherited), status.st_ino) != std::end(inherited)};
    }
    case S_IFCHR:
      return {WaitKind::kOther, true};
    default:
      // Event and timer descriptors have no contents, though some kernels call them regular files.
      if (is_timer(descriptor)) return {WaitKind::kSleep, true};
      const bool is_storage = (status.st_mode & S_IFMT) != 0 && status.st_blocks + status.st_size > 0;
      return is_storage || S_ISBLK(status.st_mode) ? Wait{WaitKind::kDisk, true} : Wait{WaitKind::kCondition, false};
  }
}

void note_own_port(int socket) {
  const Endpoint own(SYS_getsockname, socket);
  if (own.has_port()) process.shared->peers.own_ports.insert(own.port());
}

void note_accepted(int socket) {
  protocol::PeerBoard& peers = process.shared->peers;
  const Endpoint peer(SYS_getpeername, socket);
  if (peer.has_port() && is_on_this_machine(peer, Endpoint(SYS_getsockname, socket))) {
    // The client may not have noted its port yet, so the profiler compares the two sets later.
    peers.client_ports.insert(peer.port());
  } else if (peer.has_port() || (peer.family() == AF_UNIX && !has_profiled_owner(socket))) {
    peers.has_outside_clients.store(true, kRelaxed);
  }
}

void note_timer(int descriptor, bool is_monotonic) {
  monotonic_timers[static_cast<std::uint16_t>(descriptor)].store(is_monotonic, kRelaxed);
}

bool is_monotonic_timer(int descriptor) {
  return monotonic_timers[static_cast<std::uint16_t>(descriptor)].load(kRelaxed);
}

}  // namespace causal::runtime
