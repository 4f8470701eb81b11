#include "offcpu/classify.h"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <vector>

#include "offcpu/futex_wait.h"

namespace causal::offcpu {
namespace {

enum class CallFamily { kOther, kFutex, kTransfer, kPoll, kSelect, kEvents, kSleep, kChild, kDisk, kLock, kSignal };

CallFamily family_of(long number) {
  // clang-format off
  switch (number) {
    case SYS_futex:
      return CallFamily::kFutex;
    case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_preadv2:
    case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev: case SYS_pwritev2:
    case SYS_recvfrom: case SYS_recvmsg: case SYS_recvmmsg: case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg:
    case SYS_connect: case SYS_sendfile: case SYS_splice: case SYS_tee: case SYS_vmsplice:
      return CallFamily::kTransfer;
    case SYS_ppoll:
      return CallFamily::kPoll;
    case SYS_pselect6:
      return CallFamily::kSelect;
    case SYS_accept: case SYS_accept4: case SYS_epoll_pwait: case SYS_epoll_pwait2:
      return CallFamily::kEvents;
    case SYS_nanosleep: case SYS_clock_nanosleep:
      return CallFamily::kSleep;
    case SYS_wait4: case SYS_waitid: case SYS_clone: case SYS_clone3:
      return CallFamily::kChild;
    case SYS_fsync: case SYS_fdatasync: case SYS_sync: case SYS_syncfs: case SYS_msync: case SYS_sync_file_range:
    case SYS_openat: case SYS_fallocate: case SYS_ftruncate: case SYS_unlinkat: case SYS_renameat2: case SYS_mkdirat:
    case SYS_getdents64: case SYS_newfstatat: case SYS_statx: case SYS_copy_file_range: case SYS_readahead:
    case SYS_io_getevents: case SYS_io_submit:
      return CallFamily::kDisk;
    case SYS_flock: case SYS_fcntl: case SYS_semop: case SYS_semtimedop:
      return CallFamily::kLock;
    case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait:
      return CallFamily::kSignal;
#ifdef SYS_poll  // Newer processors have none of these older calls.
    case SYS_poll:
      return CallFamily::kPoll;
    case SYS_select:
      return CallFamily::kSelect;
    case SYS_epoll_wait:
      return CallFamily::kEvents;
    case SYS_vfork:
      return CallFamily::kChild;
    case SYS_open: case SYS_unlink: case SYS_rename: case SYS_mkdir: case SYS_rmdir:
      return CallFamily::kDisk;
    case SYS_pause:
      return CallFamily::kSignal;
#endif
    default:
      return CallFamily::kOther;
  }
  // clang-format on
}

/// For a call that was restarted, whose number is lost, or that seldom blocks.
CallFamily family_by_kernel_function(const std::string& function) {
  constexpr std::pair<std::string_view, CallFamily> kParts[] = {
      {"nanosleep", CallFamily::kSleep}, {"futex", CallFamily::kFutex},      {"poll", CallFamily::kPoll},
      {"folio_wait", CallFamily::kDisk}, {"io_schedule", CallFamily::kDisk}, {"jbd2", CallFamily::kDisk},
      {"rwsem", CallFamily::kLock}};
  for (const auto& [part, family] : kParts) {
    if (function.find(part) != std::string::npos) return family;
  }
  return CallFamily::kOther;
}

Wait wait_on(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::kFile:
      return {.kind = Activity::kDisk};
    case DescriptorKind::kSocket:
      return {.kind = Activity::kNetwork};
    case DescriptorKind::kPipe:
      return {.kind = Activity::kPipe};
    case DescriptorKind::kTimer:
      return {.kind = Activity::kSleep};
    default:
      return {.listening = kind == DescriptorKind::kEvents};
  }
}

/// Enough descriptors of a set to tell what it is for.
constexpr std::size_t kDescriptorsToRead = 4;

std::vector<int> polled_descriptors(const BlockedCall& call, WaitProbe& probe) {
  std::vector<pollfd> entries(std::min<std::uint64_t>(call.arguments[1], kDescriptorsToRead));
  std::vector<int> descriptors;
  if (!probe.read(call.arguments[0], std::as_writable_bytes(std::span(entries)))) return descriptors;
  for (const pollfd& entry : entries) {
    if (entry.fd >= 0) descriptors.push_back(entry.fd);
  }
  return descriptors;
}

std::vector<int> selected_descriptors(const BlockedCall& call, WaitProbe& probe) {
  std::vector<int> descriptors;
  std::vector<std::uint8_t> bits((std::clamp(static_cast<int>(call.arguments[0]), 0, FD_SETSIZE) + 7) / 8);
  for (const std::uint64_t set : {call.arguments[1], call.arguments[2]}) {
    if (set == 0 || !probe.read(set, std::as_writable_bytes(std::span(bits)))) continue;
    for (std::size_t bit = 0; bit < bits.size() * 8 && descriptors.size() < kDescriptorsToRead; ++bit) {
      if (((bits[bit / 8] >> (bit % 8)) & 1) != 0) descriptors.push_back(static_cast<int>(bit));
    }
  }
  return descriptors;
}

/// One descriptor is how a read is given a time limit, while several are an event loop.
Wait wait_on_any(const std::vector<int>& descriptors, WaitProbe& probe) {
  Wait wait{.kind = Activity::kSleep};
  for (const int descriptor : descriptors) {
    const Wait next = wait_on(probe.descriptor_kind(descriptor));
    if (descriptor == descriptors.front() || next.kind == Activity::kNetwork) wait = next;
  }
  wait.listening = wait.listening || descriptors.size() > 1;
  return wait;
}

Wait wait_for_child(const BlockedCall& call, WaitProbe& probe) {
  int child = 0;
  if (call.number == SYS_wait4) child = static_cast<int>(call.arguments[0]);
  if (call.number == SYS_waitid && call.arguments[0] == P_PID) child = static_cast<int>(call.arguments[1]);
  return {.kind = Activity::kChild, .holder = child > 0 ? child : probe.only_child()};
}

Wait wait_of(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe) {
  if (call.number < 0) {
    const bool stopped = probe.kernel_function().find("stop") != std::string::npos;
    return {.kind = stopped ? Activity::kOtherWait : Activity::kPageFault};
  }
  CallFamily family = family_of(call.number);
  if (family == CallFamily::kOther) family = family_by_kernel_function(probe.kernel_function());
  switch (family) {
    case CallFamily::kFutex:
      return classify_futex(call, stacks, stack, probe);
    case CallFamily::kTransfer:
      return wait_on(probe.descriptor_kind(static_cast<int>(call.arguments[0])));
    case CallFamily::kPoll:
      return wait_on_any(polled_descriptors(call, probe), probe);
    case CallFamily::kSelect:
      return wait_on_any(selected_descriptors(call, probe), probe);
    case CallFamily::kEvents:
      return {.kind = Activity::kNetwork, .listening = true};
    case CallFamily::kSleep:
      return {.kind = Activity::kSleep};
    case CallFamily::kChild:
      return wait_for_child(call, probe);
    case CallFamily::kDisk:
      return {.kind = Activity::kDisk};
    case CallFamily::kLock:
      return {.kind = Activity::kLock};
    default:
      return {.listening = family == CallFamily::kSignal};
  }
}

}  // namespace

Wait classify_wait(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe) {
  Wait wait = wait_of(call, stacks, stack, probe);
  wait.stack = stack;
  return wait;
}

}  // namespace causal::offcpu
