#include "libcausal/process/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <span>
#include <string_view>

#include "libcausal/base/clock.h"
#include "libcausal/base/descriptor.h"
#include "libcausal/process/signal_matcher.h"
#include "libcausal/process/signal_relay.h"
#include "libcausal/protocol/family.h"

namespace causal::process {
namespace {

struct Birth {
  const KeeperPlan* plan;
  bool ignored_children;
  std::int64_t time = 0;
  int error = 0;
};

void tell_profiler(const KeeperPlan& plan, KeeperReport::Kind kind, int value,
                   std::int64_t time = monotonic_now().count(), const SentSignal& signal = {}) {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  const KeeperReport report{kind, value, time, signal, protocol::cpu_time_of(ended)};
  // If the profiler is dead, the program still needs its parent.
  [[maybe_unused]] const ssize_t written = write(plan.reports, &report, sizeof report);
}

/// Our handlers must not run in the program's process. What was ignored stays so, as `exec` would leave it.
void reset_signals(const Birth& birth) {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL) continue;
    // Python ignores these for itself alone.
    const bool is_hosts_choice = birth.plan->is_embedded && (number == SIGPIPE || number == SIGXFSZ);
    const bool is_ignored = action.sa_handler == SIG_IGN || sigismember(&birth.plan->ignored_signals, number) == 1;
    signal(number, is_ignored && !is_hosts_choice ? SIG_IGN : SIG_DFL);
  }
  if (birth.ignored_children) signal(SIGCHLD, SIG_IGN);
  sigprocmask(SIG_SETMASK, &birth.plan->signal_mask, nullptr);
}

int become_program(void* argument) {
  Birth& birth = *static_cast<Birth*>(argument);
  const KeeperPlan& plan = *birth.plan;
  if (plan.input >= 0) dup2(plan.input, STDIN_FILENO);
  if (plan.output >= 0) dup2(plan.output, STDOUT_FILENO), dup2(plan.output, STDERR_FILENO);
  setrlimit(RLIMIT_NOFILE, &plan.open_files);
  if (plan.directory == nullptr || chdir(plan.directory) == 0) {
    reset_signals(birth);
    birth.time = monotonic_now().count();
    execvpe(plan.program, plan.arguments, plan.environment);
  }
  birth.error = errno;
  _exit(EXIT_FAILURE);
}

/// Without this, a pipe that the program closes would stay open here.
void close_all_but(std::initializer_list<int> kept) {
  const int highest = std::max(kept);
  for (int number = 0; number < highest; ++number) {
    if (std::ranges::count(kept, number) == 0) close(number);
  }
  closefrom(highest + 1);
}

/// A signal that reaches us is taken to have reached the program too. So `pkill causal` must not find us, and
/// `pkill -f PROGRAM`, which finds the profiler by its arguments, must.
void take_own_name(const KeeperPlan& plan) {
  constexpr std::string_view kName = "keeper";
  prctl(PR_SET_NAME, kName.data());
  const Descriptor command(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  std::size_t length = 0;
  char part[4096];
  for (ssize_t got = 0; (got = read(command.get(), part, sizeof part)) > 0;) length += got;
  std::span room(program_invocation_name, length);
  std::ranges::fill(room, '\0');
  const auto add_word = [&](std::string_view word) {
    if (!room.empty()) room = room.subspan(word.copy(room.data(), room.size() - 1) + 1);
  };
  add_word(kName);
  for (char* const* word = plan.arguments; !plan.is_embedded && *word != nullptr; ++word) add_word(*word);
}

/// The next of the signals that wait for us, or 0.
int take_own_signal() {
  sigset_t all;
  sigfillset(&all);
  const timespec no_wait{};
  return std::max(sigtimedwait(&all, nullptr, &no_wait), 0);
}

/// The keeper's life once the program runs.
class Vigil {
 public:
  Vigil(const KeeperPlan& plan, pid_t profiler, pid_t first)
      : plan_(plan), profiler_(profiler), first_(first), relayed_(plan.relayed) {
    sigset_t all;
    sigfillset(&all);
    own_signals_ = Descriptor(signalfd(-1, &all, 0));
  }

  void keep_until_all_have_ended() {
    while (true) {
      take_in_signals();
      if (!reap()) return;
      while (const auto match = matcher_.take(monotonic_now())) pass_on(*match);
      if (matcher_.take_roll_call()) call_roll();
      sleep();
    }
  }

 private:
  void take_in_signals() {
    for (bool more = true; more;) {
      RelayedSignal relayed;
      const ssize_t size = matcher_.has_room() ? recv(relayed_, &relayed, sizeof relayed, MSG_DONTWAIT) : -1;
      if (size == 0) relayed_ = -1;
      // The kernel signals a group's newest member first, so ours has come by the time the profiler's is relayed.
      while (const int number = take_own_signal()) {
        if (number != SIGCHLD) matcher_.see(number, monotonic_now());
      }
      more = size == sizeof relayed;
      if (more) relayed.is_roll_call ? matcher_.answer_roll_call() : matcher_.relay(relayed.signal, monotonic_now());
    }
  }

  /// Returns whether any child is left.
  bool reap() {
    int status = 0;
    pid_t child = 0;
    rusage usage{};
    while ((child = wait4(-1, &status, __WALL | WNOHANG | WUNTRACED | WCONTINUED, &usage)) > 0) {
      const bool has_ended = WIFEXITED(status) || WIFSIGNALED(status);
      if (has_ended && has_room_to_spare())
        tell_profiler(plan_, KeeperReport::Kind::kReaped, child, protocol::cpu_time_of(usage));
      if (child != first_) continue;
      if (has_ended) {
        first_ = 0;
        tell_profiler(plan_, KeeperReport::Kind::kFirstEnded, status);
      } else {
        mirror_job_control(status);
      }
    }
    return child == 0;
  }

  /// Orphans must not fill even the smallest pipe, or the program's status would be lost.
  [[nodiscard]] bool has_room_to_spare() const {
    int unread = 0;
    return ioctl(plan_.reports, FIONREAD, &unread) == 0 && unread < PIPE_BUF / 2;
  }

  /// A shell watches the profiler, not the program, so a program that is suspended must take it along.
  void mirror_job_control(int status) const {
    if (!may_signal_profiler()) return;
    if (WIFCONTINUED(status)) kill(profiler_, SIGCONT);
    if (WIFSTOPPED(status) && is_stop_signal(WSTOPSIG(status))) kill(profiler_, WSTOPSIG(status));
  }

  void pass_on(const SignalMatcher::Match& match) const {
    const pid_t reached_group = match.went_to_many ? getpgrp() : 0;
    if (first_ == 0) {
      tell_profiler(plan_, KeeperReport::Kind::kSignalForRest, reached_group, 0, match.signal);
    } else if (getpgid(first_) != reached_group) {
      send_signal(first_, match.signal);
    }
  }

  /// Whoever embeds us cannot answer, and sightings then stand until they are claimed.
  void call_roll() {
    if (may_signal_profiler() && sigqueue(profiler_, roll_call_signal(), {}) != 0) matcher_.answer_roll_call();
  }

  [[nodiscard]] bool may_signal_profiler() const { return !plan_.is_embedded && getppid() == profiler_; }

  void sleep() const {
    // Where a filter denies signalfd, we must look for ourselves.
    const std::optional<Nanoseconds> due =
        own_signals_.is_open() ? matcher_.next_due() : monotonic_now() + std::chrono::milliseconds(1);
    const auto longest = std::chrono::ceil<std::chrono::milliseconds>(due.value_or(Nanoseconds{}) - monotonic_now());
    pollfd sources[] = {{own_signals_.get(), POLLIN, 0}, {matcher_.has_room() ? relayed_ : -1, POLLIN, 0}};
    poll(sources, std::size(sources), due ? std::max<int>(longest.count(), 0) : -1);
  }

  const KeeperPlan& plan_;
  pid_t profiler_;
  pid_t first_;  ///< 0 once it has ended.
  int relayed_;  ///< -1 once the profiler is gone.
  Descriptor own_signals_;
  SignalMatcher matcher_;
};

}  // namespace

void send_signal(pid_t pid, const SentSignal& signal) {
  signal.value ? sigqueue(pid, signal.number, *signal.value) : kill(pid, signal.number);
}

void run_keeper(const KeeperPlan& plan) {
  const pid_t profiler = getppid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Birth birth{.plan = &plan, .ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN};
  while (take_own_signal() != 0) continue;  // The program was not there to get these.
  // Sharing our memory keeps the cost of tearing a copy down out of the program's time.
  alignas(16) static char stack[1 << 20];
  const pid_t first = clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
  if (first < 0 || birth.error != 0) {
    tell_profiler(plan, KeeperReport::Kind::kFailed, first < 0 ? errno : birth.error);
  } else {
    tell_profiler(plan, KeeperReport::Kind::kStarted, first, birth.time);
  }
  close_all_but({plan.reports, plan.relayed, plan.kept});
  take_own_name(plan);
  // The profiler may be waiting for us to take a signal, so we never wait for it.
  fcntl(plan.reports, F_SETFL, O_NONBLOCK);
  Vigil(plan, profiler, first).keep_until_all_have_ended();
  tell_profiler(plan, KeeperReport::Kind::kAllEnded, 0);
  _exit(EXIT_SUCCESS);
}

}  // namespace causal::process
