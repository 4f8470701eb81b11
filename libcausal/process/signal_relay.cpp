#include "libcausal/process/signal_relay.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "libcausal/process/signal_matcher.h"

namespace causal::process {
namespace {

std::atomic<int> keepers_socket{-1};
std::atomic<pid_t> keepers_pid{-1};
std::array<std::atomic<bool>, NSIG> came_early;
std::atomic<bool> has_end_request{false};
InheritedSignals inherited;

bool is_one_of(int number, std::initializer_list<int> numbers) { return std::ranges::count(numbers, number) > 0; }

bool is_fault(int number) { return is_one_of(number, {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}); }

bool asks_for_end(int number) {
  return !is_stop_signal(number) && !is_one_of(number, {SIGUSR1, SIGUSR2, SIGCONT, SIGURG, SIGWINCH, SIGPIPE}) &&
         sigismember(&inherited.ignored, number) == 0 && sigismember(&inherited.blocked, number) == 0;
}

/// Not our own faults, timers and limits. Nor a new size of the terminal, which tells some daemons to stop.
bool is_for_program(const siginfo_t& info) {
  if (is_one_of(info.si_code, {SI_USER, SI_QUEUE, SI_TKILL})) return info.si_pid != getpid();
  return info.si_code == SI_KERNEL &&
         (is_stop_signal(info.si_signo) || is_one_of(info.si_signo, {SIGINT, SIGQUIT, SIGHUP, SIGCONT, SIGALRM}));
}

/// Comes back unless that ends the process.
void act_by_default(int number) {
  const struct sigaction by_default {};
  struct sigaction ours {};
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigaction(number, &by_default, &ours);
  raise(number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  sigaction(number, &ours, nullptr);
}

void relay(const siginfo_t& info) {
  const int number = info.si_signo;
  if (asks_for_end(number)) has_end_request = true;
  const SentSignal signal{number, info.si_code == SI_QUEUE ? std::optional(info.si_value) : std::nullopt};
  const bool has_program = send_to_keeper(keepers_socket, {signal});
  if (!is_stop_signal(number)) {
    if (!has_program) came_early[number] = true;
  } else if (!has_program || info.si_code == SI_KERNEL) {
    act_by_default(number);  // Otherwise the keeper stops us if the program stops: to some, these are commands.
  }
}

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  const int interrupted_errno = errno;
  if (info->si_code <= 0 && info->si_pid == keepers_pid) {
    if (number == roll_call_signal()) send_to_keeper(keepers_socket, {.is_roll_call = true});
    if (is_stop_signal(number)) act_by_default(number);
  } else if (is_for_program(*info)) {
    relay(*info);
  } else if (number != SIGPIPE && number != SIGXFSZ) {  // With these our own write fails, and says so.
    act_by_default(number);
  }
  errno = interrupted_errno;
}

void catch_signal(int number) {
  struct sigaction action {};
  if (sigaction(number, nullptr, &action) != 0) return;
  // The program may well handle what it inherits as ignored, as under nohup. But the terminal treats us better so.
  const bool is_ignored = action.sa_handler == SIG_IGN;
  if (is_ignored ? is_stop_signal(number) : action.sa_handler != SIG_DFL) return;
  if (is_ignored) sigaddset(&inherited.ignored, number);
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_signals(Catch which) {
  pthread_sigmask(SIG_BLOCK, nullptr, &inherited.blocked);
  for (int number = 1; number < NSIG; ++number) {
    const bool is_wanted = which == Catch::kAll || !(is_stop_signal(number) || is_fault(number));
    if (is_wanted && !is_one_of(number, {SIGKILL, SIGSTOP, SIGCHLD})) catch_signal(number);
  }
  pthread_sigmask(SIG_UNBLOCK, &inherited.blocked, nullptr);
}

bool end_was_asked() { return has_end_request; }

const InheritedSignals& inherited_signals() { return inherited; }

SignalRoute::SignalRoute(int socket, pid_t keeper) {
  keepers_pid = keeper;
  keepers_socket = socket;
  for (int number = 1; number < NSIG; ++number) {
    if (came_early[number].exchange(false)) send_to_keeper(socket, {{number}});
  }
}

SignalRoute::~SignalRoute() {
  keepers_socket = -1;
  keepers_pid = -1;
}

bool send_to_keeper(int socket, const RelayedSignal& relayed) {
  return TEMP_FAILURE_RETRY(send(socket, &relayed, sizeof relayed, MSG_NOSIGNAL)) == sizeof relayed;
}

}  // namespace causal::process
