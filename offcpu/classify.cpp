#include "offcpu/classify.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include "offcpu/descriptor_wait.h"
#include "offcpu/futex_wait.h"

namespace causal::offcpu {
namespace {

enum class CallFamily {
  kOther,
  kFutex,
  kTransfer,
  kPoll,
  kSelect,
  kEpoll,
  kRing,
  kAccept,
  kSleep,
  kChild,
  kDisk,
  kLock,
  kSignal
};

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
    case SYS_epoll_pwait: case SYS_epoll_pwait2:
      return CallFamily::kEpoll;
    case SYS_io_uring_enter:
      return CallFamily::kRing;
    case SYS_accept: case SYS_accept4:
      return CallFamily::kAccept;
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
      return CallFamily::kEpoll;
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

Wait wait_for_child(const BlockedCall& call, WaitProbe& probe) {
  int child = 0;
  if (call.number == SYS_wait4) child = static_cast<int>(call.arguments[0]);
  if (call.number == SYS_waitid && call.arguments[0] == P_PID) child = static_cast<int>(call.arguments[1]);
  return {.kind = Activity::kChild, .holder = child > 0 ? child : probe.only_child()};
}

Wait wait_of(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe, ListeningPost& post) {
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
      return wait_in_poll(call, stack, probe, post);
    case CallFamily::kSelect:
      return wait_in_select(call, stack, probe, post);
    case CallFamily::kEpoll:
      return wait_in_epoll(call, stack, probe, post);
    case CallFamily::kRing:
      return wait_in_ring(call, probe);
    case CallFamily::kAccept:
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

bool only_waits(long call) {
  const CallFamily family = family_of(call);
  return family == CallFamily::kPoll || family == CallFamily::kSelect || family == CallFamily::kEpoll ||
         family == CallFamily::kSleep || family == CallFamily::kSignal;
}

Wait classify_wait(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe,
                   ListeningPost& post) {
  Wait wait = wait_of(call, stacks, stack, probe, post);
  wait.stack = stack;
  return wait;
}

}  // namespace causal::offcpu
