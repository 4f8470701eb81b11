#include "bindings/cli/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <iostream>
#include <sstream>

#include "libcausal/base/error.h"
#include "libcausal/base/text.h"

namespace causal::cli {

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

DivertedOutput::DivertedOutput() : saved_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (saved_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
}

DivertedOutput::~DivertedOutput() {
  if (saved_ < 0) return;
  dup2(saved_, STDOUT_FILENO);
  close(saved_);
}

}  // namespace causal::cli
