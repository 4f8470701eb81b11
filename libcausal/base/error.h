#pragma once

#include <stdexcept>
#include <string>

namespace causal::inline base {

/// The statuses of our own failures, as `env` and `timeout` use them.
enum class ExitStatus { kFailed = 125, kCannotExecute = 126, kNotFound = 127 };

/// A failure to show to the user. The message says what happened, why, and what to do next.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitStatus status = ExitStatus::kFailed)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

}  // namespace causal::base
