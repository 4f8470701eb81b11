#include <iomanip>
#include <iostream>

#include "bindings/cli/command_line.h"
#include "libcausal/profile/error.h"
#include "report/terminal_text.h"

namespace causal::cli {

#define SUBCOMMAND(name, summary) int name##_main(const Arguments& arguments);
#include "bindings/cli/subcommands.inc"
#undef SUBCOMMAND

namespace {

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*main)(const Arguments&);
};

const Subcommand kSubcommands[] = {
#define SUBCOMMAND(name, summary) {#name, summary, name##_main},
#include "bindings/cli/subcommands.inc"
#undef SUBCOMMAND
};

void print_overview(std::ostream& out) {
  out << "Usage: causal COMMAND [options]\n\nWhich line, made faster, would make a program faster?\n\n";
  for (const Subcommand& subcommand : kSubcommands) {
    out << "  " << std::left << std::setw(8) << subcommand.name << subcommand.summary << '\n';
  }
  out << "\nStart with `causal run -- PROGRAM`. `causal COMMAND --help` lists a command's options.\n";
}

int dispatch(const Arguments& words) {
  if (words.empty()) {
    print_overview(std::cerr);
    return static_cast<int>(ExitStatus::kFailed);
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print_overview(std::cout);
    return 0;
  }
  if (name == "--version") {
    std::cout << "causal " CAUSAL_VERSION "\n";
    return 0;
  }
  for (const Subcommand& subcommand : kSubcommands) {
    if (subcommand.name == name) return subcommand.main({words.begin() + 1, words.end()});
  }
  throw Error("there is no command named '" + name + "'.\n  `causal --help` lists them.");
}

}  // namespace
}  // namespace causal::cli

int main(int argc, char** argv) {
  try {
    return causal::cli::dispatch({argv + 1, argv + argc});
  } catch (const causal::Error& error) {
    std::cerr << "causal: " << causal::printable_lines(error.what()) << '\n';
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    std::cerr << "causal: " << causal::printable_lines(error.what()) << '\n';
    return static_cast<int>(causal::ExitStatus::kFailed);
  }
}
