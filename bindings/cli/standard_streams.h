#pragma once

#include <functional>
#include <ostream>
#include <string>

namespace causal::cli {

/// A `WarningHandler` for standard error.
void print_warning(const std::string& message);

/// Names reach a file or pipe as they are, and a terminal without their control characters.
void write_standard_output(const std::function<void(std::ostream&)>& write, bool already_printable = false);

/// While this lives, standard output is standard error, so that a command's output does not mix with our result.
class DivertedOutput {
 public:
  DivertedOutput();
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput();

 private:
  int saved_;
};

}  // namespace causal::cli
