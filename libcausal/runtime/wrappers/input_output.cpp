// Files, pipes, sockets, and the other calls that need no more than to be timed.
#include <sys/socket.h>
#include <sys/types.h>

#include <cstdio>

#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/channels.h"
#include "libcausal/runtime/wakes/reports.h"
#include "libcausal/runtime/wakes/traced_calls.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

// Even a read may wake somebody: a writer that waits for room.
#define DESCRIPTOR_CALL(name, fd, ...) \
  CALL(name, .kind = WaitKind::kOther, .object = kAnyDescriptor, .wakes = true, .descriptor = (fd), __VA_ARGS__)

/// As libc's own headers test it, inline.
inline bool is_drained(const FILE* stream) { return stream->_IO_read_ptr >= stream->_IO_read_end; }

/// What is taken for the length of a line that has not been measured.
constexpr std::size_t kLine = 256;

/// Whether a traced thread's call for that many bytes may reach the kernel.
inline bool may_refill(const FILE* stream, std::size_t bytes) {
  return stream->_IO_read_ptr + bytes > stream->_IO_read_end && traced_thread() != nullptr;
}

inline bool may_flush(const FILE* stream, std::size_t bytes) {
  return stream->_IO_write_ptr + bytes > stream->_IO_write_end && traced_thread() != nullptr;
}

inline bool has_unwritten(const FILE* stream) {
  return stream->_IO_write_ptr > stream->_IO_write_base && traced_thread() != nullptr;
}

/// Both experiments and traces ask what is at the other end of a socket.
inline bool follows_sockets() { return is_experimenting() || traced_thread() != nullptr; }

constexpr auto kLeaveTransfer = [](Thread& thread, const Call& call, auto moved) { leave(thread, call, moved > 0); };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define ON_DESCRIPTOR(Result, name, parameters, arguments, ...)                                         \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                                               \
    return around(                                                                                      \
        DESCRIPTOR_CALL(name, fd, __VA_ARGS__), [=] { return real_##name arguments; }, kLeaveTransfer); \
  }

#define ON_INPUT(Result, name, parameters, arguments) \
  ON_DESCRIPTOR(Result, name, parameters, arguments, .receives = true, .medium = Medium::kInput)
#define ON_OUTPUT(Result, name, parameters, arguments) \
  ON_DESCRIPTOR(Result, name, parameters, arguments, .medium = Medium::kOutput)

#define ON_DISK(Result, name, parameters, arguments)                                           \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                                      \
    return around(CALL(name, .kind = WaitKind::kDisk), [=] { return real_##name arguments; }); \
  }

/// For a wait that anybody may end. It counts as one for the outside unless a profiled thread sent something meanwhile.
#define ON_ANYBODY(Result, name, parameters, arguments, how, whom)                  \
  FREQUENT_WRAPPER(Result, name, parameters, arguments) {                           \
    return around(DESCRIPTOR_CALL(name, -1, .medium = Medium::how, .peer = (whom)), \
                  [=] { return real_##name arguments; });                           \
  }
/// The sender may be `pthread_kill`, which has no wrapper: its two versions differ for a thread that has ended.
#define ON_SIGNAL(Result, name, parameters, arguments)                                 \
  WRAPPER(Result, name, parameters) {                                                  \
    return around(CALL(name, .kind = WaitKind::kCondition, .medium = Medium::kSignal), \
                  [=] { return real_##name arguments; });                              \
  }
#define ON_READING(Result, name, parameters, arguments, bytes) \
  ON_STREAM_IF(Result, name, parameters, arguments, stream, kInput, takes_cheap_call() || may_refill(stream, bytes))
#define ON_WRITING(Result, name, parameters, arguments, bytes) \
  ON_STREAM_IF(Result, name, parameters, arguments, stream, kOutput, takes_cheap_call() || may_flush(stream, bytes))
#define ON_STREAM_IF(Result, name, parameters, arguments, file, way, is_timed)                                         \
  WRAPPER(Result, name, parameters) {                                                                                  \
    if (file == nullptr || file->_fileno < 0 || !(is_timed)) return real_##name arguments;                             \
    return around(DESCRIPTOR_CALL(name, file->_fileno, .medium = Medium::way), [=] { return real_##name arguments; }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#include <fcntl.h>

#include "libcausal/runtime/wrappers/descriptor_calls.inc"

WRAPPER(int, close, (int fd)) {
  const int result = around(DESCRIPTOR_CALL(close, fd, .medium = Medium::kClosing), [=] { return real_close(fd); });
  forget_descriptor(fd);
  return result;
}

WRAPPER(int, fclose, (FILE * stream)) {
  if (stream == nullptr || stream->_fileno < 0 || traced_thread() == nullptr) return real_fclose(stream);
  const int fd = stream->_fileno;
  trace_closing(fd);
  const int result = real_fclose(stream);
  forget_descriptor(fd);
  return result;
}

WRAPPER(int, dup2, (int from, int to)) {
  const int result = real_dup2(from, to);
  forget_descriptor(to);
  return result;
}

WRAPPER(int, dup3, (int from, int to, int flags)) {
  const int result = real_dup3(from, to, flags);
  forget_descriptor(to);
  return result;
}

WRAPPER(int, eventfd, (unsigned count, int flags)) {
  const int fd = real_eventfd(count, flags);
  if (fd >= 0 && traced_thread() != nullptr) note_event_counter(fd);
  return fd;
}

WRAPPER(int, socketpair, (int family, int type, int protocol, int* ends)) {
  const int result = real_socketpair(family, type, protocol, ends);
  if (result == 0 && traced_thread() != nullptr) note_socket_pair(ends[0], ends[1]);
  return result;
}

/// Only its locks can wait or wake. The argument is passed in a register whether or not the caller gave one.
#define FILE_CONTROL_WRAPPER(name)                                                                      \
  WRAPPER(int, name, (int fd, int command, void* argument)) {                                           \
    if (command != F_SETLK && command != F_SETLKW && command != F_OFD_SETLK && command != F_OFD_SETLKW) \
      return real_##name(fd, command, argument);                                                        \
    return around(DESCRIPTOR_CALL(name, -1, .medium = Medium::kFileLock, .peer = fd),                   \
                  [=] { return real_##name(fd, command, argument); });                                  \
  }

FILE_CONTROL_WRAPPER(fcntl)
FILE_CONTROL_WRAPPER(fcntl64)
ALIAS(__fcntl, fcntl)
ALIAS(__close, close)
ALIAS(_IO_fclose, fclose)
ALIAS(__dup2, dup2)
ALIAS(__connect, connect)

WRAPPER(int, bind, (int fd, const sockaddr* address, socklen_t length)) {
  const int result = real_bind(fd, address, length);
  if (result == 0 && follows_sockets()) note_own_port(fd);
  return result;
}

WRAPPER(int, listen, (int fd, int backlog)) {
  const int result = real_listen(fd, backlog);
  if (result == 0 && follows_sockets()) note_own_port(fd);
  return result;
}

WRAPPER(int, connect, (int fd, const sockaddr* address, socklen_t length)) {
  Thread* const traced = traced_thread();
  const Connecting connecting = traced == nullptr ? Connecting{} : begin_connecting(fd, address, length);
  if (connecting.listener != 0) leave_stamp(Subject::kData, connecting.listener, make_stamp(*traced, now()));
  const int result = around(DESCRIPTOR_CALL(connect, fd), [=] { return real_connect(fd, address, length); });
  end_connecting(connecting, result == 0);
  forget_descriptor(fd);
  if (follows_sockets()) note_own_port(fd);
  return result;
}

namespace {

int accepted(int socket) {
  if (socket < 0) return socket;
  forget_descriptor(socket);
  if (is_experimenting()) note_accepted(socket);
  if (traced_thread() != nullptr) pair_accepted(socket);
  return socket;
}

}  // namespace

WRAPPER(int, accept, (int fd, sockaddr* peer, socklen_t* length)) {
  return accepted(
      around(DESCRIPTOR_CALL(accept, fd, .medium = Medium::kInput), [=] { return real_accept(fd, peer, length); }));
}

WRAPPER(int, accept4, (int fd, sockaddr* peer, socklen_t* length, int flags)) {
  return accepted(around(DESCRIPTOR_CALL(accept4, fd, .medium = Medium::kInput),
                         [=] { return real_accept4(fd, peer, length, flags); }));
}

}  // namespace causal::runtime
