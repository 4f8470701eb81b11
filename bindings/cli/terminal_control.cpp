#include "bindings/cli/terminal_control.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <memory>

#include "libcausal/base/text.h"

namespace causal::cli {
namespace {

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

RunControl terminal_control(process::Catch signals) {
  process::catch_signals(signals);
  const auto line = std::make_shared<StatusLine>();
  return {
      .on_status = [line](const std::string& text) { line->show(printable(text)); },
      .on_notice =
          [line](const std::string& message) {
            line->show("");
            std::cerr << "causal: " + printable_lines(message) + "\n";
          },
      .was_interrupted = process::end_was_asked,
  };
}

}  // namespace causal::cli
