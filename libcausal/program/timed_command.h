// One side of a comparison: a command line that is run again and again with no delays inserted.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "libcausal/program/profiled_program.h"

namespace causal::program {

struct RunCosts {
  /// By kind and name, in seconds: a visit, a request, and under `kWholeRunPoint` the run, unless we ended it.
  std::map<std::pair<PointKind, std::string>, double> costs;
  std::map<std::pair<PointKind, std::string>, double> visits;
  double seconds_in_target = 0;
};

struct TimedCommandOptions {
  ProgramOptions program;
  std::string label;                    ///< Names the command in messages.
  std::optional<Nanoseconds> duration;  ///< After which a run is ended.
  std::optional<Target> target;         ///< Whose time is sampled.
};

class TimedCommand {
 public:
  TimedCommand(TimedCommandOptions options, const RunControl& control);

  /// Nothing if the user interrupted it. Throws `Error` if the command fails.
  std::optional<RunCosts> run();

  [[nodiscard]] const std::vector<Warning>& warnings() const { return profile_.warnings; }

 private:
  RunCosts take_costs();

  TimedCommandOptions options_;
  const RunControl& control_;
  Profile profile_;
  ProfiledProgram program_;
  std::map<StackId, double> weights_;  ///< The nanoseconds of this run that a speedup could shorten.
};

/// Whether a target's name, or a function's, is what the user typed: whole, by a path's tail, or without parameters.
bool is_named(TargetKind kind, const std::string& name, const std::string& typed);

}  // namespace causal::program
