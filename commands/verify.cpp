#include "commands/verify.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <set>
#include <sstream>

#include "libcausal/base/error.h"
#include "libcausal/base/secrets.h"
#include "libcausal/program/timed_command.h"
#include "report/findings/advice.h"
#include "selection/load_input.h"

namespace causal::commands {
namespace {

constexpr const char* kShell = "/bin/sh";
constexpr double kVerifySeconds = 10;
constexpr int kFewestRuns = 6;
constexpr int kMostRuns = 100;

using CostKey = std::pair<PointKind, std::string>;
/// A run of the old command and one of the new.
using RunRound = std::array<program::RunCosts, 2>;

/// A plain command with a path needs no shell, and so can be checked before it runs.
bool needs_shell(const std::string& line) {
  const std::string program = line.substr(0, line.find(' '));
  return line.find_first_of("|&;<>()$`\\\"'*?[]#~{}!\n") != std::string::npos ||
         program.find('/') == std::string::npos || program.find('=') != std::string::npos;
}

std::optional<Target> target_of(const VerifyOptions& options) {
  if (options.line && options.function)
    throw Error("a prediction is for one target: give --line or --function, not both.");
  if (options.line) return Target{.kind = TargetKind::kLine, .name = *options.line};
  if (options.function) return Target{.kind = TargetKind::kFunction, .name = *options.function};
  return std::nullopt;
}

program::TimedCommandOptions side_options(const VerifyOptions& options, bool is_new) {
  const std::string& line = is_new ? options.new_command : options.old_command;
  const std::string side = is_new ? "new" : "old";
  if (line.find_first_not_of(" \t\n") == std::string::npos) throw Error("the " + side + " command is empty.");
  program::TimedCommandOptions timed{options.program, "the " + side + " command, `" + without_secrets(line) + "`,",
                                     options.duration, target_of(options)};
  process::LaunchOptions& launch = timed.program.launch;
  std::istringstream words(line);
  // A shell takes time to start, so both sides get one or neither does.
  launch.command = needs_shell(options.old_command) || needs_shell(options.new_command)
                       ? std::vector<std::string>{kShell, "-c", line}
                       : std::vector<std::string>{std::istream_iterator<std::string>(words), {}};
  // The first run would use up our own input, and so differ from the rest.
  if (launch.input.empty()) launch.input = "/dev/null";
  if (is_new && timed.target && !options.new_target.empty()) timed.target->name = options.new_target;
  return timed;
}

double cost_in(const program::RunCosts& run, const CostKey& key) {
  return run.costs.contains(key) ? run.costs.at(key) : 0;
}

/// The number of runs is fixed before any that counts: stopping on a result would spoil its p-value.
std::vector<RunRound> run_rounds(std::array<program::TimedCommand, 2>& commands, const VerifyOptions& options,
                                 const RunControl& control) {
  std::mt19937_64 random(options.seed.value_or(std::random_device()()));
  const auto began = std::chrono::steady_clock::now();
  control.status("warming up");
  for (program::TimedCommand& command : commands) {
    if (!command.run()) return {};
  }
  const double fitting = kVerifySeconds / to_seconds(std::chrono::steady_clock::now() - began);
  const int runs = options.runs.value_or(static_cast<int>(std::clamp<double>(fitting, kFewestRuns, kMostRuns)));

  std::vector<RunRound> rounds;
  while (std::ssize(rounds) < runs) {
    control.status("run " + std::to_string(rounds.size() + 1) + " of " + std::to_string(runs));
    const std::size_t first = random() % 2;
    RunRound round;
    for (const std::size_t side : {first, 1 - first}) {
      std::optional<program::RunCosts> run = commands.at(side).run();
      if (!run) return rounds;
      round.at(side) = std::move(*run);
    }
    rounds.push_back(std::move(round));
  }
  return rounds;
}

void compare_points(const std::vector<RunRound>& rounds, report::Verification& result) {
  std::set<CostKey> keys;
  for (const RunRound& round : rounds) {
    for (const program::RunCosts& run : round) {
      for (const auto& [key, cost] : run.costs) keys.insert(key);
    }
  }
  for (const CostKey& key : keys) {
    std::vector<experiments::PairedCost> costs;
    costs.reserve(rounds.size());
    for (const auto& [before, after] : rounds) costs.push_back({cost_in(before, key), cost_in(after, key)});
    const bool is_run = key == CostKey(PointKind::kThroughput, kWholeRunPoint);
    if (const auto comparison = compare_costs(costs)) {
      result.costs.insert(is_run ? result.costs.begin() : result.costs.end(), {{key.second, key.first}, *comparison});
    } else {
      result.warnings.push_back(is_run ? "the run time is left out, since --duration ended some runs."
                                       : key.second + " is left out, since some runs never reached it.");
    }
  }
}

const report::MeasuredCost& main_cost(const std::vector<report::MeasuredCost>& costs, const std::string& wanted) {
  if (costs.empty()) {
    throw Error(
        "--duration ended runs, so their times mean nothing, and no progress point was reached in every run.\n"
        "  Add --progress FUNCTION, or let the commands end by themselves.");
  }
  if (wanted.empty()) return costs.at(costs.size() > 1 && costs.front().point.name == kWholeRunPoint ? 1 : 0);
  std::string names;
  for (const report::MeasuredCost& cost : costs) {
    if (cost.point.name == wanted) return cost;
    names += (names.empty() ? "" : ", ") + cost.point.name;
  }
  throw Error("not every run reached a progress point named " + wanted +
              ".\n  If it is a function or a line, add --progress " + wanted +
              ". Otherwise give --point one of: " + names);
}

struct ProfiledTarget {
  Point point;
  experiments::TargetResult result;
};

ProfiledTarget find_profiled_target(const VerifyOptions& options, const Target& wanted) {
  constexpr std::size_t kSuggestions = 5;
  experiments::Analysis analysis = experiments::analyse(selection::load_input({.sources = {options.profile}}));
  std::ranges::stable_sort(analysis.points, {}, [](const experiments::PointResult& point) { return point.point.kind; });
  std::vector<std::string> others;
  for (const experiments::PointResult& point : analysis.points) {
    if (!options.point.empty() && point.point.name != options.point) continue;
    for (const experiments::TargetResult& result : wanted.kind == TargetKind::kLine ? point.lines : point.functions) {
      if (program::is_named(wanted.kind, result.target.name, wanted.name)) return {point.point, result};
      if (others.size() < kSuggestions) others.push_back(report::short_name(result.target));
    }
  }
  std::string message = (options.profile.bytes ? "the profile" : options.profile.path) + " has no experiments on " +
                        wanted.name + (options.point.empty() ? "" : " at " + options.point) +
                        ", so it predicts nothing for it.\n  ";
  message += others.empty() ? "Make a profile with `causal run`, naming that target." : "It has some on:";
  for (const std::string& name : others) message += " " + name;
  throw Error(message);
}

void check_prediction(const std::vector<RunRound>& rounds, const ProfiledTarget& profiled,
                      report::Verification& result) {
  const CostKey key(result.main.point.kind, result.main.point.name);
  std::vector<experiments::PairedCost> costs;
  costs.reserve(rounds.size());
  for (const auto& [before, after] : rounds) {
    costs.push_back({before.seconds_in_target / before.visits.at(key), after.seconds_in_target / after.visits.at(key)});
  }
  const std::string name = report::short_name(profiled.result.target);
  const auto speedup = compare_amounts(costs);
  if (!speedup) {
    result.warnings.push_back("the old command spent no time in " + name +
                              ", so the prediction cannot be checked. Is it the program that was profiled?");
    return;
  }
  if (speedup->after == 0) {
    result.warnings.push_back("the new command spent no time in " + name +
                              ", which counts as a speedup of 100%. If it moved or was renamed, add --new-target.");
  }
  result.check = {name, *speedup, predict_gain(profiled.result, speedup->estimate)};
}

}  // namespace

Syntax syntax_of(VerifyOptions& options) {
  const Options own{
      Option("json", kFlag, options.json, "print the result for a program to read").no_keyword(),
      Option("fail-below", kPercent, options.fail_below, "exit with 1 if the gain is less; may be negative")
          .no_keyword(),
      {"runs", kCount, options.runs, "runs of each command; by default 6 to 100, to take about 10 s"},
      {"duration", kDuration, options.duration, "end each run after this long"},
      {"point", kName, options.point, "the progress point to judge by; `run` for run time"},
      {"seed", kCount, options.seed, "makes the order of the runs repeatable"},
      Option("profile", kFile, options.profile.path, "check this profile's prediction for a target").no_keyword(),
      {"line", kLine, options.line, "the line that was made faster"},
      {"function", kName, options.function, "the function that was made faster"},
      {"new-target", kName, options.new_target, "its place or name in the new program"},
  };
  return {
      "causal verify [options] 'OLD COMMAND' 'NEW COMMAND'\n\nRuns both in turns, with no delays inserted, and prints "
      "the real change.",
      own + options_of(options.program)};
}

report::Verification verify(VerifyOptions options, const RunControl& control) {
  if (options.runs && *options.runs < 2) throw Error("--runs must be at least 2: one run gives no interval.");
  const std::optional<Target> target = target_of(options);
  const bool has_profile = !options.profile.path.empty() || options.profile.bytes;
  if (has_profile != target.has_value() || (!target && !options.new_target.empty())) {
    throw Error("checking a prediction takes both --profile and a target: --line FILE:LINE or --function NAME.");
  }
  std::optional<ProfiledTarget> profiled;
  if (target) profiled = find_profiled_target(options, *target);
  if (profiled && profiled->point.is_probe) options.program.progress.push_back(profiled->point.name);

  // Each notice is a warning too, and the result gives those once for both commands.
  RunControl without_notices = control;
  without_notices.on_notice = nullptr;
  std::array<program::TimedCommand, 2> commands{program::TimedCommand(side_options(options, false), without_notices),
                                                program::TimedCommand(side_options(options, true), without_notices)};
  const std::vector<RunRound> rounds = run_rounds(commands, options, control);
  control.status("");
  if (rounds.size() < 2) throw Error("interrupted before each command had run twice, so there is no result.");

  report::Verification result{.old_command = without_secrets(options.old_command),
                              .new_command = without_secrets(options.new_command),
                              .runs = rounds.size()};
  compare_points(rounds, result);
  result.main = main_cost(result.costs, profiled ? profiled->point.name : options.point);
  if (profiled) check_prediction(rounds, *profiled, result);
  if (control.interrupted()) result.warnings.emplace_back("interrupted: the result is from the runs so far.");
  for (const program::TimedCommand& command : commands) {
    for (const Warning& warning : command.warnings()) {
      if (!warning.message.starts_with(kShell) && std::ranges::count(result.warnings, warning.message) == 0) {
        result.warnings.push_back(warning.message);
      }
    }
  }
  return result;
}

}  // namespace causal::commands
