#include "libcausal/runtime/stretching/descriptors.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include <charconv>
#include <iterator>
#include <string_view>

#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/shared_cache.h"
#include "libcausal/runtime/stretching/endpoint.h"
#include "libcausal/runtime/stretching/outside_clients.h"
#include "libcausal/runtime/thread.h"

namespace causal::runtime {
namespace {

using protocol::WaitKind;

struct KnownEnd {
  std::uint32_t epoch;
  bool is_open;
  FarEnd end;
};

SharedCache<KnownEnd, 4096> far_ends;
SharedCache<int, 1 << 14> watched;

const void* as_channel(std::uint64_t kind, std::uint64_t number) {
  return reinterpret_cast<const void*>(protocol::mix(kind, number) | 1ULL << 63);
}

bool has_profiled_owner(int unix_socket) {
  return process.shared->peers.processes.contains(owner_of_peer(unix_socket));
}

FarEnd far_end_of_socket(int socket) {
  const Endpoint peer(SYS_getpeername, socket);
  // A listener, or a socket for datagrams: anybody may be next. Taking that for a peer never invents a gain.
  if (peer.family() == AF_UNSPEC) return {{WaitKind::kNetwork, false}};
  if (peer.family() == AF_UNIX) return {{WaitKind::kNetwork, !has_profiled_owner(socket)}};
  const Endpoint own(SYS_getsockname, socket);
  const bool is_profiled =
      peer.has_port() && process.shared->peers.own_ports.contains(peer.port()) && is_on_this_machine(peer, own);
  return {{WaitKind::kNetwork, !is_profiled}, as_channel(S_IFSOCK, peer.port() + own.port())};
}

bool is_timer(int descriptor) {
  itimerspec setting{};
  return kernel(SYS_timerfd_gettime, descriptor, &setting) == 0;
}

/// Only its link in /proc tells an event descriptor from one for signals.
bool is_event_counter(int descriptor) {
  constexpr std::string_view kFolder = "/proc/thread-self/fd/";
  char path[kFolder.size() + 12] = {};
  std::to_chars(std::ranges::copy(kFolder, path).out, std::end(path) - 1, descriptor);
  char link[32];
  const long size = kernel(SYS_readlinkat, AT_FDCWD, path, link, sizeof link);
  return std::string_view(link, std::max(0L, size)) == "anon_inode:[eventfd]";
}

FarEnd ask_kernel(int descriptor) {
  struct stat status {};
  if (kernel(SYS_fstat, descriptor, &status) != 0) return {{WaitKind::kOther, false}};
  switch (status.st_mode & S_IFMT) {
    case S_IFSOCK:
      return far_end_of_socket(descriptor);
    case S_IFIFO: {
      const auto& inherited = process.settings.inherited_pipes;
      const bool is_inherited =
          std::find(std::begin(inherited), std::end(inherited), status.st_ino) != std::end(inherited);
      return {{WaitKind::kPipe, is_inherited}, as_channel(S_IFIFO, status.st_ino)};
    }
    case S_IFCHR:
      return {{WaitKind::kOther, true}};
    default:
      // Event and timer descriptors have no contents, though some kernels call them regular files. Under the virtual
      // clock a timer is stretched already, as a peer is.
      if (is_timer(descriptor)) return {{WaitKind::kSleep, !process.settings.virtual_clock}};
      const bool is_storage = (status.st_mode & S_IFMT) != 0 && status.st_blocks + status.st_size > 0;
      if (is_storage || S_ISBLK(status.st_mode)) return {{WaitKind::kDisk, true}};
      return {{is_event_counter(descriptor) ? WaitKind::kPipe : WaitKind::kCondition, false},
              as_channel(0, descriptor)};
  }
}

}  // namespace

FarEnd far_end_of(int descriptor) {
  const std::uint32_t epoch = process.shared->board.epoch.load(kRelaxed);
  KnownEnd known{};
  if (far_ends.find(descriptor, known) && known.is_open && known.epoch == epoch) return known.end;
  known = {epoch, true, ask_kernel(descriptor)};
  far_ends.store(descriptor, known);
  return known.end;
}

void forget_far_end(int descriptor) {
  far_ends.store(descriptor, {});
  set_accepted(descriptor, false);
}

void note_watched(int epoll, std::uint64_t data, int descriptor) {
  watched.store(protocol::mix(protocol::mix(0, epoll), data), descriptor);
}

int watched_descriptor(int epoll, std::uint64_t data) {
  int descriptor = -1;
  return watched.find(protocol::mix(protocol::mix(0, epoll), data), descriptor) ? descriptor : -1;
}

void note_own_port(int socket) {
  forget_far_end(socket);
  const Endpoint own(SYS_getsockname, socket);
  if (own.has_port()) process.shared->peers.own_ports.insert(own.port());
}

void note_accepted(int socket) {
  forget_far_end(socket);
  set_accepted(socket, true);
  if (locals.thread == nullptr || !locals.thread->is_enrolled()) return;
  protocol::PeerBoard& peers = process.shared->peers;
  const Endpoint peer(SYS_getpeername, socket);
  if (peer.has_port() && is_on_this_machine(peer, Endpoint(SYS_getsockname, socket))) {
    // The client may not have noted its port yet, so the profiler compares the two sets later.
    peers.client_ports.insert(peer.port());
  } else if (peer.has_port() || (peer.family() == AF_UNIX && !has_profiled_owner(socket))) {
    peers.has_outside_clients.store(true, kRelaxed);
  }
}

}  // namespace causal::runtime
