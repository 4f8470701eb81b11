// Files, pipes, sockets, and the other calls that need no more than to be timed.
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

/// As libc's own headers test it, inline.
inline bool is_drained(const FILE* stream) { return stream->_IO_read_ptr >= stream->_IO_read_end; }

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

/// For a wait that anybody may end. It counts as one for the outside unless a profiled thread sent something meanwhile.
#define ON_ANYBODY(Result, name, parameters, arguments)                              \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                            \
    return around(DESCRIPTOR_CALL(name, -1), [=] { return real_##name arguments; }); \
  }
/// The sender may be `pthread_kill`, which has no wrapper: its two versions differ for a thread that has ended.
#define ON_SIGNAL(Result, name, parameters, arguments)                                              \
  WRAPPER(Result, name, parameters) {                                                               \
    return around(CALL(name, .kind = WaitKind::kCondition), [=] { return real_##name arguments; }); \
  }
#define ON_STREAM(Result, name, parameters, arguments) \
  ON_STREAM_IF(Result, name, parameters, arguments, stream, takes_cheap_call())
#define ON_STREAM_IF(Result, name, parameters, arguments, file, is_timed)                       \
  WRAPPER(Result, name, parameters) {                                                           \
    if (file == nullptr || file->_fileno < 0 || !(is_timed)) return real_##name arguments;      \
    return around(DESCRIPTOR_CALL(name, file->_fileno), [=] { return real_##name arguments; }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#include <fcntl.h>

#include "libcausal/runtime/wrappers/descriptor_calls.inc"

WRAPPER(int, close, (int fd)) {
  const int result = around(DESCRIPTOR_CALL(close, fd), [=] { return real_close(fd); });
  if (is_experimenting()) forget_far_end(fd);
  return result;
}

/// Only its locks can wait or wake. The argument is passed in a register whether or not the caller gave one.
#define FILE_CONTROL_WRAPPER(name)                                                                      \
  WRAPPER(int, name, (int fd, int command, void* argument)) {                                           \
    if (command != F_SETLK && command != F_SETLKW && command != F_OFD_SETLK && command != F_OFD_SETLKW) \
      return real_##name(fd, command, argument);                                                        \
    return around(DESCRIPTOR_CALL(name, -1), [=] { return real_##name(fd, command, argument); });       \
  }

FILE_CONTROL_WRAPPER(fcntl)
FILE_CONTROL_WRAPPER(fcntl64)
ALIAS(__fcntl, fcntl)
ALIAS(__close, close)
ALIAS(__connect, connect)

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
