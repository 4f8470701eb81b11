#include "libcausal/process/keeper.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

#include "libcausal/base/clock.h"
#include "libcausal/base/descriptor.h"

namespace causal::process {
namespace {

struct Birth {
  const KeeperPlan* plan;
  bool ignored_children;
  std::int64_t time = 0;
  int error = 0;
};

void tell_profiler(const KeeperPlan& plan, KeeperReport::Kind kind, int value,
                   std::int64_t time = monotonic_now().count()) {
  const KeeperReport report{kind, value, time};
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
    if (action.sa_handler != SIG_IGN || is_hosts_choice) signal(number, SIG_DFL);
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
void close_all_but(int one, int other) {
  const auto [low, high] = std::minmax(one, other);
  for (int number = 0; number < high; ++number) {
    if (number != low) close(number);
  }
  closefrom(high + 1);
}

/// `pkill causal` must not find us: a signal that reaches us is taken to have reached the program too.
void take_own_name() {
  constexpr std::string_view kName = "keeper";
  prctl(PR_SET_NAME, kName.data());
  const Descriptor command(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  std::size_t length = 0;
  char part[4096];
  for (ssize_t got = 0; (got = read(command.get(), part, sizeof part)) > 0;) length += got;
  std::fill_n(program_invocation_name, length, '\0');
  if (length > 0) kName.copy(program_invocation_name, length - 1);
}

/// A shell watches us, not the program, so a program that suspends itself must take us along.
void mirror_job_control(int status, pid_t profiler) {
  if (getppid() != profiler) return;
  sigset_t job_control;
  sigemptyset(&job_control);
  sigaddset(&job_control, SIGTSTP);
  sigaddset(&job_control, SIGCONT);
  const timespec no_wait{};
  // What was sent to the whole group is pending here, and has reached the profiler by itself.
  if (sigtimedwait(&job_control, nullptr, &no_wait) > 0) return;
  if (WIFCONTINUED(status)) kill(profiler, SIGCONT);
  if (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTSTP) kill(profiler, SIGTSTP);
}

}  // namespace

void run_keeper(const KeeperPlan& plan) {
  const pid_t profiler = getppid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Birth birth{.plan = &plan, .ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN};
  // Sharing our memory keeps the cost of tearing a copy down out of the program's time.
  alignas(16) static char stack[1 << 20];
  const pid_t first = clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &birth);
  if (first < 0 || birth.error != 0) {
    tell_profiler(plan, KeeperReport::Kind::kFailed, first < 0 ? errno : birth.error);
  } else {
    tell_profiler(plan, KeeperReport::Kind::kStarted, first, birth.time);
  }
  close_all_but(plan.reports, plan.kept);
  take_own_name();

  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, __WALL | WUNTRACED | WCONTINUED)) > 0;) {
    if (child != first) continue;
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
      tell_profiler(plan, KeeperReport::Kind::kFirstEnded, status);
    } else if (!plan.is_embedded) {
      mirror_job_control(status, profiler);
    }
  }
  tell_profiler(plan, KeeperReport::Kind::kAllEnded, 0);
  _exit(EXIT_SUCCESS);
}

}  // namespace causal::process
