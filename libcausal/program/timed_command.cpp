#include "libcausal/program/timed_command.h"

#include <algorithm>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/symbols/names.h"

namespace causal::program {
namespace {

bool frame_is_in(const Frame& frame, const Target& target) {
  if (target.kind == TargetKind::kLine) {
    return is_named(target.kind, frame.file + ":" + std::to_string(frame.line), target.name);
  }
  return is_named(target.kind, frame.module + ":" + frame.function, target.name);
}

double seconds_in(const Profile& profile, const std::map<StackId, double>& weights, const Target& target) {
  double nanoseconds = 0;
  for (const auto& [stack, weight] : weights) {
    const auto is_in = [&](FrameId frame) { return frame_is_in(profile.stacks.frame(frame), target); };
    if (std::ranges::any_of(profile.stacks.stack(stack), is_in)) nanoseconds += weight;
  }
  return nanoseconds * 1e-9;
}

}  // namespace

bool is_named(TargetKind kind, const std::string& name, const std::string& typed) {
  if (kind == TargetKind::kLine) return name == typed || name.ends_with("/" + typed);
  return symbols::answers_to(name, typed);
}

TimedCommand::TimedCommand(TimedCommandOptions options, const RunControl& control)
    : options_(std::move(options)),
      control_(control),
      program_(options_.program, options_.target ? protocol::Mode::kExperiment : protocol::Mode::kCount, profile_,
               control) {
  // With no experiment on the board nothing is delayed, and the target's time is counted as an experiment would.
  program_.want_perf();
  program_.on_sample([this](const process::Record& record, const Sample& sample) {
    if (process::can_be_sped_up(record.header)) weights_[sample.stack] += sample.weight;
  });
}

std::optional<RunCosts> TimedCommand::run() {
  constexpr std::chrono::milliseconds kPollInterval(20);
  program_.start();
  Nanoseconds deadline = options_.duration ? program_.now() + *options_.duration : Nanoseconds::max();
  while (program_.poll()) {
    if (program_.now() >= deadline) {
      program_.terminate();
      deadline = Nanoseconds::max();
    }
    program_.wait(std::min<Nanoseconds>(kPollInterval, deadline - program_.now()));
  }
  if (control_.interrupted()) return std::nullopt;
  if (const int status = program_.status(); status != 0) {
    const bool could_not_start =
        status == static_cast<int>(ExitStatus::kNotFound) || status == static_cast<int>(ExitStatus::kCannotExecute);
    throw Error(options_.label + " exited with status " + std::to_string(status) + ", so its time means nothing.\n  " +
                    (could_not_start ? "Check that the program exists and may be executed."
                                     : "Run it alone to see why. If that status is normal, end it with `|| true`."),
                could_not_start ? static_cast<ExitStatus>(status) : ExitStatus::kFailed);
  }
  return take_costs();
}

RunCosts TimedCommand::take_costs() {
  const double seconds = to_seconds(program_.run_time());
  RunCosts run;
  for (const Progress& progress : std::exchange(profile_.progress, {})) {
    const Point& point = profile_.points[progress.point];
    run.visits[{point.kind, point.name}] += static_cast<double>(progress.visits);
    run.costs[{point.kind, point.name}] += to_seconds(progress.in_flight);
  }
  if (!program_.was_terminated()) run.visits[{PointKind::kThroughput, kWholeRunPoint}] = 1;
  for (const auto& [point, visits] : run.visits) {
    const double total = point.first == PointKind::kLatency ? run.costs[point] : seconds;
    run.costs[point] = visits > 0 ? total / visits : 0;
  }
  if (options_.target) run.seconds_in_target = seconds_in(profile_, std::exchange(weights_, {}), *options_.target);
  profile_.samples.clear();
  profile_.requests.clear();
  profile_.usage.clear();
  return run;
}

}  // namespace causal::program
