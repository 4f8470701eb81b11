#include "wallclock/stacks/call_remainder.h"

#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <algorithm>
#include <climits>

#include "libcausal/process/proc_file.h"
#include "libcausal/process/process_memory.h"

namespace causal::wallclock {
namespace {

using outside::SystemCall;

struct Buffer {
  std::uint64_t address = 0;
  std::uint64_t length = 0;
};

Buffer rest_of(Buffer buffer, std::uint64_t done) {
  return {buffer.address + done, buffer.length - std::min(done, buffer.length)};
}

/// What is left of the first element of an `iovec` array that is not finished.
Buffer rest_of_array(int tid, std::uint64_t address, std::uint64_t count, std::uint64_t done) {
  std::vector<Buffer> buffers(std::min<std::uint64_t>(count, IOV_MAX));
  process::read_memory(tid, address, std::as_writable_bytes(std::span(buffers)));
  for (const Buffer& buffer : buffers) {
    if (done < buffer.length) return rest_of(buffer, done);
    done -= buffer.length;
  }
  return {};
}

Buffer rest_of_message(int tid, const msghdr& message, std::uint64_t done) {
  return rest_of_array(tid, reinterpret_cast<std::uint64_t>(message.msg_iov), message.msg_iovlen, done);
}

/// One of another process's descriptors.
class OpenFile {
 public:
  OpenFile(int tid, std::uint64_t descriptor)
      : folder_(process::process_folder(tid)), number_(std::to_string(static_cast<int>(descriptor))) {}

  [[nodiscard]] bool blocks() const {
    const std::string info = process::read_whole(folder_ + "fdinfo/" + number_);
    return !info.empty() && (process::keyed_number(info, "flags:", 8) & O_NONBLOCK) == 0;
  }

  [[nodiscard]] bool is_pipe() const { return S_ISFIFO(status().stx_mode); }

  /// A write to a file heeds no signal, and is short only when there is no room.
  [[nodiscard]] bool heeds_signals() const {
    const unsigned mode = status().stx_mode;
    return S_ISFIFO(mode) || S_ISSOCK(mode) || S_ISCHR(mode);
  }

  /// /dev/zero and the sources of random bytes.
  [[nodiscard]] bool is_endless() const {
    const struct statx file = status();
    return S_ISCHR(file.stx_mode) && file.stx_rdev_major == MEM_MAJOR;
  }

  /// Elsewhere, a second read would add the next message to this one.
  [[nodiscard]] bool is_stream_socket() const {
    char protocol[32]{};
    getxattr(link().c_str(), "system.sockprotoname", protocol, sizeof protocol - 1);
    const std::string_view name = protocol;
    return name.starts_with("TCP") || name.starts_with("MPTCP") || name == "UNIX-STREAM";
  }

 private:
  [[nodiscard]] std::string link() const { return folder_ + "fd/" + number_; }

  [[nodiscard]] struct statx status() const {
    struct statx file {};
    statx(AT_FDCWD, link().c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &file);
    return file;
  }

  std::string folder_;
  std::string number_;
};

/// The calls that take a descriptor, a buffer and perhaps flags.
SystemCall transfer(long number, std::uint64_t descriptor, Buffer buffer, std::uint64_t flags = 0) {
  return {number, {descriptor, buffer.address, buffer.length, flags}};
}

std::optional<SystemCall> rest_of_write(int tid, std::uint64_t descriptor, Buffer rest) {
  const OpenFile file(tid, descriptor);
  if (rest.length == 0 || !file.heeds_signals() || !file.blocks()) return std::nullopt;
  return transfer(SYS_write, descriptor, rest);
}

std::optional<SystemCall> rest_of_read(int tid, std::uint64_t descriptor, Buffer rest) {
  if (rest.length == 0 || !OpenFile(tid, descriptor).is_endless()) return std::nullopt;
  return transfer(SYS_read, descriptor, rest);
}

/// A send that has done a part raises no SIGPIPE, and has connected already.
std::optional<SystemCall> rest_of_send(int tid, std::uint64_t descriptor, Buffer rest, std::uint64_t flags) {
  if (rest.length == 0 || (flags & MSG_DONTWAIT) != 0 || !OpenFile(tid, descriptor).blocks()) return std::nullopt;
  return transfer(SYS_sendto, descriptor, rest, (flags | MSG_NOSIGNAL) & ~std::uint64_t{MSG_FASTOPEN});
}

std::optional<SystemCall> rest_of_receive(int tid, std::uint64_t descriptor, Buffer rest, std::uint64_t flags) {
  constexpr std::uint64_t kDeciding = MSG_WAITALL | MSG_DONTWAIT | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE;
  const OpenFile file(tid, descriptor);
  if (rest.length == 0 || (flags & kDeciding) != MSG_WAITALL || !file.is_stream_socket() || !file.blocks()) {
    return std::nullopt;
  }
  return transfer(SYS_recvfrom, descriptor, rest, flags);
}

/// The calls whose offsets the kernel has moved on already, so that only the length at `index` changes.
std::optional<SystemCall> shortened(SystemCall call, std::size_t index, std::uint64_t done) {
  if (done >= call.arguments[index]) return std::nullopt;
  call.arguments[index] -= done;
  return call;
}

std::optional<SystemCall> rest_of_messages(int tid, SystemCall call, std::uint64_t done) {
  if ((call.arguments[3] & (MSG_DONTWAIT | MSG_WAITFORONE)) != 0 || !OpenFile(tid, call.arguments[0]).blocks()) {
    return std::nullopt;
  }
  // A message that went out in part must be the last.
  mmsghdr last{};
  call.arguments[1] += done * sizeof last;
  process::read_object(tid, call.arguments[1] - sizeof last, last);
  if (call.number == SYS_sendmmsg && rest_of_message(tid, last.msg_hdr, last.msg_len).length > 0) return std::nullopt;
  const bool has_deadline = call.number == SYS_recvmmsg && call.arguments[4] != 0;
  return has_deadline ? std::nullopt : shortened(call, 2, done);
}

/// Having submitted something, the call reports that, and not that its wait was broken off.
std::optional<SystemCall> rest_of_ring_wait(SystemCall call, std::uint64_t done) {
  if (call.arguments[3] != IORING_ENTER_GETEVENTS || call.arguments[2] == 0 || done != call.arguments[1]) {
    return std::nullopt;
  }
  call.arguments[1] = 0;
  return call;
}

std::optional<SystemCall> rest_of_message_call(int tid, const SystemCall& call, std::uint64_t done) {
  msghdr message{};
  if (!process::read_object(tid, call.arguments[1], message)) return std::nullopt;
  const Buffer rest = rest_of_message(tid, message, done);
  if (call.number == SYS_sendmsg) return rest_of_send(tid, call.arguments[0], rest, call.arguments[2]);
  // Descriptors that come with the data end a read early.
  if (message.msg_control != nullptr) return std::nullopt;
  return rest_of_receive(tid, call.arguments[0], rest, call.arguments[2]);
}

}  // namespace

std::optional<SystemCall> remainder_of(int tid, const SystemCall& call, std::uint64_t done) {
  // No call moves more at once.
  constexpr std::uint64_t kLongestTransfer = 0x7ffff000;
  if (done == 0 || done >= kLongestTransfer) return std::nullopt;
  const auto& [descriptor, address, length, flags, fifth, sixth] = call.arguments;
  switch (call.number) {
    case SYS_write:
      return rest_of_write(tid, descriptor, rest_of({address, length}, done));
    case SYS_writev:
    case SYS_pwritev2:
      return rest_of_write(tid, descriptor, rest_of_array(tid, address, length, done));
    case SYS_read:
    case SYS_pread64:
      return rest_of_read(tid, descriptor, rest_of({address, length}, done));
    case SYS_readv:
      return rest_of_read(tid, descriptor, rest_of_array(tid, address, length, done));
    case SYS_sendto:
      return rest_of_send(tid, descriptor, rest_of({address, length}, done), flags);
    case SYS_recvfrom:
      return rest_of_receive(tid, descriptor, rest_of({address, length}, done), flags);
    case SYS_sendmsg:
    case SYS_recvmsg:
      return rest_of_message_call(tid, call, done);
    case SYS_sendmmsg:
    case SYS_recvmmsg:
      return rest_of_messages(tid, call, done);
    case SYS_sendfile: {
      const OpenFile file(tid, descriptor);
      return file.is_pipe() || !file.blocks() ? std::nullopt : shortened(call, 3, done);
    }
    case SYS_copy_file_range:
      return shortened(call, 4, done);
    case SYS_getrandom:
      return shortened({call.number, {call.arguments[0] + done, call.arguments[1], call.arguments[2]}}, 1, done);
    case SYS_io_uring_enter:
      return rest_of_ring_wait(call, done);
    default:
      return std::nullopt;
  }
}

}  // namespace causal::wallclock
