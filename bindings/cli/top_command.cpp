#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <thread>

#include "bindings/cli/command_line.h"
#include "bindings/cli/full_screen.h"
#include "bindings/cli/process_input.h"
#include "bindings/cli/terminal_control.h"
#include "commands/option_values.h"
#include "wallclock/attach_permission.h"

namespace causal::cli {
namespace {

/// One frame after another, for a pipe or a file.
class PlainDisplay final : public TopDisplay {
 public:
  [[nodiscard]] Shape shape() const override { return {.style = {.width = 200}, .height = 30}; }
  bool show(const std::string& frame) override { return static_cast<bool>(std::cout << frame << std::endl); }
  std::optional<char> read_key(Nanoseconds longest) override {
    std::this_thread::sleep_for(longest);
    return std::nullopt;
  }
};

bool has_full_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

int top_main(const Arguments& arguments) {
  TopOptions top_options;
  std::string pid;
  std::string duration;
  po::options_description options("Options");
  auto add = options.add_options();
  add("pid,p", po::value(&pid)->value_name("PID"), "the process to watch");
  add("duration", po::value(&duration)->value_name("TIME"), "stop after this long, such as 10s");
  add("no-perf", po::bool_switch(&top_options.attach.no_perf), "do not use perf events even where they are allowed");
  const auto words = parse({"causal top --pid PID [options]\n\nShows the functions that take CPU time, and the waits, "
                            "each second. Prints plain text\nwhen its output is not a terminal."},
                           options, arguments);
  if (!words) return 0;
  top_options.attach.pid = check_attachable(only_pid(pid, *words, "causal top --pid PID"));
  if (!duration.empty()) top_options.duration = parse_duration(duration, "--duration");

  const RunControl control = terminal_control();
  if (has_full_terminal()) {
    FullScreen screen;
    top(top_options, screen, control);
  } else {
    PlainDisplay plain;
    top(top_options, plain, control);
  }
  return 0;
}

}  // namespace causal::cli
