// The addresses of a socket's two ends.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>

#include "libcausal/runtime/system.h"

namespace causal::runtime {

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

  /// `address` has room for any family's.
  explicit Endpoint(const void* address) : v6{} { __builtin_memcpy(&v6, address, sizeof v6); }

  [[nodiscard]] int family() const { return v6.sin6_family; }
  [[nodiscard]] bool has_port() const { return family() == AF_INET || family() == AF_INET6; }
  [[nodiscard]] std::uint16_t port() const { return v6.sin6_port; }

  [[nodiscard]] bool is_loopback() const {
    constexpr std::uint8_t kLoopbackNetwork = 127;
    constexpr in6_addr kLoopback = IN6ADDR_LOOPBACK_INIT;
    if (family() == AF_INET6) return __builtin_memcmp(&v6.sin6_addr, &kLoopback, sizeof kLoopback) == 0;
    return *reinterpret_cast<const std::uint8_t*>(&v4.sin_addr) == kLoopbackNetwork;
  }
};

inline bool is_on_this_machine(const Endpoint& peer, const Endpoint& own) {
  if (peer.family() == AF_INET6) return __builtin_memcmp(&peer.v6.sin6_addr, &own.v6.sin6_addr, sizeof(in6_addr)) == 0;
  return peer.v4.sin_addr.s_addr == own.v4.sin_addr.s_addr || peer.is_loopback();
}

/// The process that made the other end of a Unix socket; 0 for any other socket.
inline int owner_of_peer(int socket) {
  ucred owner{};
  socklen_t size = sizeof owner;
  kernel(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &owner, &size);
  return owner.pid;
}

}  // namespace causal::runtime
