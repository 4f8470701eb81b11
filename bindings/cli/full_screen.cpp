#include "bindings/cli/full_screen.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <sstream>

namespace causal::cli {
namespace {

// Signal handlers need these.
termios usual_modes{};
bool has_modes = false;

void write_control(std::string_view text) { TEMP_FAILURE_RETRY(write(STDOUT_FILENO, text.data(), text.size())); }

/// The other screen, no cursor, and no wrapping of long lines.
void enter_screen() {
  termios modes = usual_modes;
  modes.c_lflag &= ~(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  if (has_modes) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  write_control("\033[?1049h\033[?25l\033[?7l");
}

void leave_screen() {
  write_control("\033[?7h\033[?25h\033[?1049l");
  if (has_modes) tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
}

/// Lets the signal do what it usually does, with the terminal in order. Only a suspension comes back.
void pass_signal_on(int number) {
  const int error = errno;
  leave_screen();
  std::signal(number, SIG_DFL);
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  std::signal(number, pass_signal_on);
  enter_screen();
  errno = error;
}

/// For each signal that would end or suspend us and that now has the handler `from`.
void replace_handlers(sighandler_t from, sighandler_t to) {
  constexpr int kHarmless[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTTIN, SIGTTOU};
  for (int number = 1; number <= SIGRTMAX; ++number) {
    struct sigaction action {};
    if (std::ranges::count(kHarmless, number) == 0 && sigaction(number, nullptr, &action) == 0 &&
        action.sa_handler == from) {
      std::signal(number, to);
    }
  }
}

}  // namespace

FullScreen::FullScreen() {
  has_modes = tcgetattr(STDIN_FILENO, &usual_modes) == 0;
  replace_handlers(SIG_DFL, pass_signal_on);
  enter_screen();
}

FullScreen::~FullScreen() {
  leave_screen();
  replace_handlers(pass_signal_on, SIG_DFL);
}

TopDisplay::Shape FullScreen::shape() const {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  Shape shape{report::TextStyle::of_descriptor(STDOUT_FILENO), size.ws_row > 0 ? size.ws_row : 24U, true};
  shape.style.width = size.ws_col > 0 ? size.ws_col : 80;
  return shape;
}

bool FullScreen::show(const std::string& frame) {
  // Writing over the last frame, rather than clearing it first, does not flicker.
  std::istringstream lines(frame);
  std::string text = "\033[H";
  const char* separator = "";
  for (std::string line; std::getline(lines, line); separator = "\n") text += separator + ("\033[2K" + line);
  return static_cast<bool>(std::cout << text << "\033[J" << std::flush);
}

std::optional<char> FullScreen::read_key(Nanoseconds longest) {
  pollfd input{has_input_ ? STDIN_FILENO : -1, POLLIN, 0};
  const timespec timeout{longest / std::chrono::seconds(1), (longest % std::chrono::seconds(1)).count()};
  if (ppoll(&input, 1, &timeout, nullptr) <= 0) return std::nullopt;
  char key = 0;
  has_input_ = read(STDIN_FILENO, &key, 1) == 1;
  return has_input_ ? std::optional(key) : std::nullopt;
}

}  // namespace causal::cli
