#include "wallclock/stacks/brief_stop.h"

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_text.h"

namespace causal::wallclock {
namespace {

// Results that never leave the kernel: each asks for the call to start again.
constexpr long kFirstRestartCode = -512;
constexpr long kRestartAlways = -513;
constexpr long kRestartUnlessHandled = -514;
constexpr long kLastRestartCode = -516;

/// /dev/zero and the sources of random bytes give up at a signal, and lose nothing by being read again.
bool is_short_endless_read(int tid, const outside::StoppedThread& thread) {
  constexpr unsigned kMemoryDevices = 1;
  const auto done = static_cast<std::uint64_t>(thread.result);
  if (thread.result <= 0) return false;
  if (thread.call == SYS_getrandom) return done < thread.arguments[1];
  if (thread.call != SYS_read || done >= thread.arguments[2] || done % 4096 != 0) return false;
  struct stat status {};
  const std::string link = process::process_folder(tid) + "fd/" + std::to_string(thread.arguments[0]);
  return stat(link.c_str(), &status) == 0 && S_ISCHR(status.st_mode) && major(status.st_rdev) == kMemoryDevices;
}

/// Returns whether the thread was doing work, as opposed to waiting.
bool undo_interruption(const outside::StoppedThread& thread, BriefStop& stop) {
  if (thread.call < 0) return true;
  // `epoll_wait` and calls with a socket's time limit fail even with no handler to run. `close` has done its work.
  if (thread.result == -EINTR && thread.call != SYS_close) {
    outside::set_call_result(stop.tid, kRestartUnlessHandled);
    return false;
  }
  if (is_short_endless_read(stop.tid, thread)) {
    outside::set_call_result(stop.tid, kRestartAlways);
    stop.is_fragile = true;
  }
  return thread.result > kFirstRestartCode || thread.result < kLastRestartCode;
}

bool is_running(int pid, int tid) {
  char buffer[16];
  return process::ProcFile(process::task_folder(pid, tid) + "syscall").read(buffer).starts_with("running");
}

/// A thread that works in short turns spends much of its runnable time in the queue, just woken or just after waking
/// another. A stop that had to wait for its turn shows that place, and not where it uses the CPU.
bool was_queued(const process::Schedule& before, const process::Schedule& after) {
  // One with longer turns than this has most likely lost its core to us.
  constexpr std::chrono::milliseconds kLongTurn(1);
  return after.turns != before.turns && after.cpu < after.turns * kLongTurn;
}

}  // namespace

bool may_be_cut_short(long call, const std::array<std::uint64_t, 6>& arguments) {
  switch (call) {
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_sendfile:
    case SYS_recvmmsg:
      return true;
    case SYS_recvfrom:
      return (arguments[3] & MSG_WAITALL) != 0;
    case SYS_recvmsg:
      return (arguments[2] & MSG_WAITALL) != 0;
    default:
      return false;
  }
}

BriefStop stop_briefly(int pid, int tid, std::size_t stack_bytes) {
  BriefStop stop{.tid = tid, .refused = !outside::can_restart_calls()};
  if (stop.refused || !is_running(pid, tid)) return stop;
  if (ptrace(PTRACE_SEIZE, tid, nullptr, nullptr) != 0) {
    stop.refused = errno != ESRCH && is_running(pid, tid);
    return stop;
  }
  auto schedule = [file = process::ProcFile(process::task_folder(pid, tid) + "schedstat")]() mutable {
    char buffer[64];
    return process::parse_schedule(file.read(buffer)).value_or(process::Schedule{});
  };
  const process::Schedule before = schedule();
  ptrace(PTRACE_INTERRUPT, tid, nullptr, nullptr);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(tid, &status, __WALL)) != tid || !WIFSTOPPED(status)) return stop;

  const bool is_event = status >> 16 == PTRACE_EVENT_STOP;
  const bool is_job_control = is_event && WSTOPSIG(status) != SIGTRAP;
  const std::optional<outside::StoppedThread> thread = outside::read_stopped_thread(tid);
  if (thread && !is_job_control && undo_interruption(*thread, stop)) {
    stop.snapshot = {tid, monotonic_now(), thread->call >= 0, thread->registers,
                     process::StackMemory(tid, stack_pointer(thread->registers), stack_bytes)};
    stop.snapshot->memory.freeze();
    stop.was_queued = was_queued(before, schedule());
  }
  // A signal of the program's own may have come first. It is delivered as if we had not been there.
  ptrace(PTRACE_DETACH, tid, nullptr, static_cast<long>(is_event ? 0 : WSTOPSIG(status)));
  return stop;
}

}  // namespace causal::wallclock
