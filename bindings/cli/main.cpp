#include <iomanip>
#include <iostream>

#include "bindings/cli/verbs.h"
#include "libcausal/base/error.h"
#include "libcausal/base/text.h"

namespace causal::cli {
namespace {

void print_overview(std::ostream& out) {
  out << "Usage: causal COMMAND [options]\n\nWhich line, made faster, would make a program faster?\n\n";
  for (const Verb& verb : verbs()) {
    out << "  " << std::left << std::setw(9) << verb.name << verb.summary << '\n';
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
  for (const Verb& verb : verbs()) {
    if (verb.name == name) return verb.main({words.begin() + 1, words.end()});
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
