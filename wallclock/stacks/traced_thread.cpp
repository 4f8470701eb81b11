#include "wallclock/stacks/traced_thread.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "libcausal/process/proc_file.h"
#include "wallclock/stacks/call_remainder.h"

namespace causal::wallclock {
namespace {

// Results that never leave the kernel: each asks for the call to start again.
constexpr long kFirstRestartCode = -512;
constexpr long kRestartUnlessHandled = -514;
constexpr long kLastRestartCode = -516;

bool was_interrupted(long result) {
  return result == -EINTR || (result <= kFirstRestartCode && result >= kLastRestartCode);
}

/// The kernel drops such a signal, unless the thread is traced.
bool ignores(int tid, int signal) {
  const std::string status = process::read_whole(process::process_folder(tid) + "status");
  const auto lists = [&](std::string_view key) {
    return (process::keyed_number(status, key, 16) >> (signal - 1) & 1) != 0;
  };
  const bool by_default = signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
  return lists("SigIgn:") || (by_default && !lists("SigCgt:"));
}

}  // namespace

TracedThread::TracedThread(int tid) : tid_(tid) {
  is_traced_ = ptrace(PTRACE_SEIZE, tid, nullptr, static_cast<long>(PTRACE_O_TRACESYSGOOD)) == 0;
  was_refused_ = !is_traced_ && errno != ESRCH;
}

void TracedThread::stop() {
  ptrace(PTRACE_INTERRUPT, tid_, nullptr, nullptr);
  if (const Stop stop = await_stop(); stop == Stop::kOurs || stop == Stop::kSignal) {
    state_ = outside::read_stopped_thread(tid_);
  }
}

TracedThread::~TracedThread() {
  // This fails if the thread was killed meanwhile, and its parent learns of that only after we have.
  if (is_traced_ && ptrace(PTRACE_DETACH, tid_, nullptr, static_cast<long>(signal_)) != 0) await_stop();
}

TracedThread::Stop TracedThread::await_stop() {
  constexpr int kCallTrap = SIGTRAP | 0x80;
  int status = 0;
  is_traced_ = TEMP_FAILURE_RETRY(waitpid(tid_, &status, __WALL)) == tid_ && WIFSTOPPED(status);
  if (!is_traced_) return Stop::kEnded;
  const int signal = WSTOPSIG(status);
  if (status >> 16 == PTRACE_EVENT_STOP) return signal == SIGTRAP ? Stop::kOurs : Stop::kJobControl;
  if (signal == kCallTrap) return Stop::kCall;
  if (ignores(tid_, signal)) return Stop::kOurs;
  signal_ = signal;
  return Stop::kSignal;
}

bool TracedThread::was_waiting() const { return state_ && state_->call.number >= 0 && was_interrupted(state_->result); }

/// Nothing if a signal came first, which would have cut the program's call short without us.
std::optional<long> TracedThread::make_call(const outside::SystemCall& call) {
  if (!outside::prepare_call(tid_, *state_, call)) return std::nullopt;
  // It stops on its way in, and on its way out.
  for (int stops = 0; stops < 2;) {
    ptrace(PTRACE_SYSCALL, tid_, nullptr, nullptr);
    const Stop stop = await_stop();
    if (stop != Stop::kCall && stop != Stop::kOurs) return std::nullopt;
    if (stop == Stop::kCall) ++stops;
  }
  const std::optional<outside::StoppedThread> after = outside::read_stopped_thread(tid_);
  return after ? std::optional(after->result) : std::nullopt;
}

void TracedThread::mend_call(std::atomic<bool>& is_needed) {
  if (!state_ || state_->call.number < 0) return;
  // `epoll_wait` and calls with a socket's time limit fail even with no handler to run. `close` has done its work.
  if (state_->result == -EINTR && state_->call.number != SYS_close) {
    outside::end_call(tid_, *state_, kRestartUnlessHandled);
  }
  if (state_->result <= 0 || signal_ != 0) return;

  long done = state_->result;
  while (const std::optional<outside::SystemCall> rest = remainder_of(tid_, state_->call, done)) {
    is_needed = true;
    const std::optional<long> result = make_call(*rest);
    if (!result || (*result <= 0 && !was_interrupted(*result))) break;
    done += std::max(*result, 0L);
  }
  if (is_needed) outside::end_call(tid_, *state_, done);
  is_needed = false;
}

}  // namespace causal::wallclock
