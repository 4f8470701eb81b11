// Files, pipes and sockets.
#include <sys/socket.h>
#include <sys/types.h>

#include <cstdio>

#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

// Even a read may wake somebody: a writer that waits for room.
#define DESCRIPTOR_CALL(name, fd, ...) \
  CALL(name, .kind = WaitKind::kOther, .object = kAnyDescriptor, .wakes = true, .descriptor = (fd), __VA_ARGS__)

constexpr auto kLeaveTransfer = [](Thread& thread, const Call& call, auto moved) { leave(thread, call, moved > 0); };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define ON_DESCRIPTOR(Result, name, parameters, arguments, ...)                                         \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                                               \
    return around(                                                                                      \
        DESCRIPTOR_CALL(name, fd, __VA_ARGS__), [=] { return real_##name arguments; }, kLeaveTransfer); \
  }

#define ON_INPUT(Result, name, parameters, arguments) \
  ON_DESCRIPTOR(Result, name, parameters, arguments, .receives = true)

#define ON_DISK(Result, name, parameters, arguments)                                           \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                                      \
    return around(CALL(name, .kind = WaitKind::kDisk), [=] { return real_##name arguments; }); \
  }

#define ON_STREAM(Result, name, parameters, arguments)                                                 \
  WRAPPER(Result, name, parameters) {                                                                  \
    if (stream == nullptr || stream->_fileno < 0 || !takes_cheap_call()) return real_##name arguments; \
    return around(DESCRIPTOR_CALL(name, stream->_fileno), [=] { return real_##name arguments; });      \
  }
// NOLINTEND(bugprone-macro-parentheses)

#include "libcausal/runtime/wrappers/descriptor_calls.inc"

WRAPPER(int, close, (int fd)) {
  const int result = around(DESCRIPTOR_CALL(close, fd), [=] { return real_close(fd); });
  if (is_experimenting()) forget_far_end(fd);
  return result;
}

WRAPPER(int, bind, (int fd, const sockaddr* address, socklen_t length)) {
  const int result = real_bind(fd, address, length);
  if (result == 0 && is_experimenting()) note_own_port(fd);
  return result;
}

WRAPPER(int, listen, (int fd, int backlog)) {
  const int result = real_listen(fd, backlog);
  if (result == 0 && is_experimenting()) note_own_port(fd);
  return result;
}

WRAPPER(int, connect, (int fd, const sockaddr* address, socklen_t length)) {
  const int result = around(DESCRIPTOR_CALL(connect, fd), [=] { return real_connect(fd, address, length); });
  if (is_experimenting()) note_own_port(fd);
  return result;
}

WRAPPER(int, accept, (int fd, sockaddr* peer, socklen_t* length)) {
  const int socket = around(DESCRIPTOR_CALL(accept, fd), [=] { return real_accept(fd, peer, length); });
  if (socket >= 0 && is_experimenting()) note_accepted(socket);
  return socket;
}

WRAPPER(int, accept4, (int fd, sockaddr* peer, socklen_t* length, int flags)) {
  const int socket = around(DESCRIPTOR_CALL(accept4, fd), [=] { return real_accept4(fd, peer, length, flags); });
  if (socket >= 0 && is_experimenting()) note_accepted(socket);
  return socket;
}

}  // namespace causal::runtime
