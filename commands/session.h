// The verb that only Python has.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/run.h"
#include "experiments/verdicts/analysis.h"

namespace causal::commands {

struct ExperimentRequest {
  experiments::TargetNames targets;  ///< All are sped up together.
  int speedup = 50;
  std::string point;                               ///< Empty for the one that windows are aligned to.
  Nanoseconds duration = std::chrono::seconds(2);  ///< It goes on for longer if that gives too few pairs.
};

Options options_of(ExperimentRequest& request);

/// A running program on which the caller makes one experiment at a time. Between them it runs at full speed.
class Session {
 public:
  /// Starts the program. Only the `start_options` apply.
  explicit Session(const RunOptions& options);
  /// Closes it.
  ~Session();

  /// Throws `Error` if a target does not exist, or if the program ends or makes no progress.
  /// `control.should_stop` ends the experiment with an `Error`, and leaves the program running.
  experiments::ExperimentResult experiment(const ExperimentRequest& request, const RunControl& control = {});

  /// Ends the program by SIGTERM if it still runs, and completes the profile. Later calls give the same.
  const StoredProfile& close();

  [[nodiscard]] int pid() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace causal::commands
