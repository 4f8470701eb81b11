#include "bindings/cli/terminal_control.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <memory>
#include <vector>

#include "libcausal/base/text.h"

namespace causal::cli {
namespace {

std::atomic<SentSignal> signal_to_pass_on;
std::atomic<bool> end_was_asked{false};

void note_signal(int number, siginfo_t* info, void* /*context*/) {
  if (number == SIGPIPE || number == SIGXFSZ) return;  // Our own write fails, and says so.
  if (number != SIGUSR1 && number != SIGUSR2) end_was_asked = true;
  if (info->si_code != SI_KERNEL) signal_to_pass_on = {number, info->si_pid};
}

void catch_signals() {
  std::vector numbers{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);
  for (const int number : numbers) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup: the program must inherit that.
    action.sa_sigaction = note_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

/// One line on the terminal that is written over. The cursor stays at its start, so the program's output replaces it.
class StatusLine {
 public:
  void show(const std::string& line) {
    if (line.empty() && !shown_) return;
    winsize size{};
    // From the background, writing could stop us, and would scribble on another job.
    if (tcgetpgrp(STDERR_FILENO) != getpgrp() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return;
    const std::size_t width = size.ws_col > 1 ? size.ws_col - 1 : 79;
    std::cerr << "\r" + line.substr(0, width) + "\033[K\r";
    shown_ = !line.empty();
  }

 private:
  bool shown_ = false;
};

}  // namespace

RunControl terminal_control() {
  catch_signals();
  const auto line = std::make_shared<StatusLine>();
  return {
      .on_status = [line](const std::string& text) { line->show(printable(text)); },
      .on_notice =
          [line](const std::string& message) {
            line->show("");
            std::cerr << "causal: " + printable_lines(message) + "\n";
          },
      .take_signal = [] { return signal_to_pass_on.exchange({}); },
      .was_interrupted = [] { return end_was_asked.load(); },
  };
}

}  // namespace causal::cli
