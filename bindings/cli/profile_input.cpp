#include "bindings/cli/profile_input.h"

#include <unistd.h>

#include <cstring>
#include <iostream>
#include <sstream>

#include "libcausal/profile/error.h"
#include "libcausal/profile/text.h"
#include "report/terminal_text.h"

namespace causal::cli {

void add_input_options(po::options_description& options, ProfileInput& input) {
  // clang-format off
  options.add_options()
      ("focus", po::value(&input.stacks.focus)->value_name("PATTERN"), "keep only stacks with such a function: a part of its name, or a regular expression")
      ("ignore", po::value(&input.stacks.ignore)->value_name("PATTERN"), "drop stacks with such a function")
      ("thread", po::value(&input.stacks.threads)->value_name("NAME|ID"), "keep only such threads")
      ("since", po::value(&input.since)->value_name("TIME"), "keep only what came after: 90s from the start, -5m from the end, '5m ago', 14:30, 2026-03-01T14:30")
      ("until", po::value(&input.until)->value_name("TIME"), "keep only what came before")
      ("label", po::value(&input.labels)->value_name("KEY=VALUE"), "keep only profiles with this label")
      ("slower-than", po::value(&input.slower_than)->value_name("p99|50ms"), "keep only the time inside slow requests")
      ("event", po::value(&input.event)->value_name("NAME"), "the event of perf script text, or the sample type of pprof");
  // clang-format on
}

void print_warning(const std::string& message) { std::cerr << "causal: " << printable_lines(message) << '\n'; }

void write_standard_output(const std::function<void(std::ostream&)>& write, bool already_printable) {
  if (already_printable || isatty(STDOUT_FILENO) == 0) {
    write(std::cout);
  } else {
    std::ostringstream text;
    write(text);
    std::cout << escape_unsafe(text.view(), "\n\t");
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output: " + std::string(std::strerror(errno)) + ".");
}

}  // namespace causal::cli
