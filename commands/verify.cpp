#include "commands/verify.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <set>
#include <sstream>

#include "commands/load_input.h"
#include "commands/timed_command.h"
#include "libcausal/profile/error.h"
#include "report/advice.h"

namespace causal {
namespace {

constexpr const char* kShell = "/bin/sh";
constexpr double kVerifySeconds = 10;
constexpr int kFewestRuns = 6;
constexpr int kMostRuns = 100;

using CostKey = std::pair<PointKind, std::string>;
/// A run of the old command and one of the new.
using RunRound = std::array<RunCosts, 2>;

/// A plain command with a path needs no shell, and so can be checked before it runs.
bool needs_shell(const std::string& line) {
  const std::string program = line.substr(0, line.find(' '));
  return line.find_first_of("|&;<>()$`\\\"'*?[]#~{}!\n") != std::string::npos ||
         program.find('/') == std::string::npos || program.find('=') != std::string::npos;
}

TimedCommandOptions side_options(const VerifyOptions& options, bool is_new) {
  const std::string& line = is_new ? options.new_command : options.old_command;
  const std::string side = is_new ? "new" : "old";
  if (line.find_first_not_of(" \t\n") == std::string::npos) throw Error("the " + side + " command is empty.");
  TimedCommandOptions timed{options.program, "the " + side + " command, `" + line + "`,", options.duration,
                            options.target};
  LaunchOptions& launch = timed.program.launch;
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

double cost_in(const RunCosts& run, const CostKey& key) { return run.costs.contains(key) ? run.costs.at(key) : 0; }

/// The number of runs is fixed before any that counts: stopping on a result would spoil its p-value.
std::vector<RunRound> run_rounds(std::array<TimedCommand, 2>& commands, const VerifyOptions& options,
                                 const RunControl& control) {
  std::mt19937_64 random(options.seed);
  const auto began = std::chrono::steady_clock::now();
  control.status("warming up");
  for (TimedCommand& command : commands) {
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
      std::optional<RunCosts> run = commands.at(side).run();
      if (!run) return rounds;
      round.at(side) = std::move(*run);
    }
    rounds.push_back(std::move(round));
  }
  return rounds;
}

void compare_points(const std::vector<RunRound>& rounds, Verification& result) {
  std::set<CostKey> keys;
  for (const RunRound& round : rounds) {
    for (const RunCosts& run : round) {
      for (const auto& [key, cost] : run.costs) keys.insert(key);
    }
  }
  for (const CostKey& key : keys) {
    std::vector<PairedCost> costs;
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

const MeasuredCost& main_cost(const std::vector<MeasuredCost>& costs, const std::string& wanted) {
  if (costs.empty()) {
    throw Error(
        "--duration ended runs, so their times mean nothing, and no progress point was reached in every run.\n"
        "  Add --progress FUNCTION, or let the commands end by themselves.");
  }
  if (wanted.empty()) return costs.at(costs.size() > 1 && costs.front().point.name == kWholeRunPoint ? 1 : 0);
  std::string names;
  for (const MeasuredCost& cost : costs) {
    if (cost.point.name == wanted) return cost;
    names += (names.empty() ? "" : ", ") + cost.point.name;
  }
  throw Error("not every run reached a progress point named " + wanted +
              ".\n  If it is a function or a line, add --progress " + wanted +
              ". Otherwise give --point one of: " + names);
}

struct ProfiledTarget {
  Point point;
  TargetResult result;
};

ProfiledTarget find_profiled_target(const VerifyOptions& options, const Target& wanted) {
  constexpr std::size_t kSuggestions = 5;
  Analysis analysis = analyse(load_input({.paths = {options.profile}}));
  std::ranges::stable_sort(analysis.points, {}, [](const PointResult& point) { return point.point.kind; });
  std::vector<std::string> others;
  for (const PointResult& point : analysis.points) {
    if (!options.point.empty() && point.point.name != options.point) continue;
    for (const TargetResult& result : wanted.kind == TargetKind::kLine ? point.lines : point.functions) {
      if (is_named(wanted.kind, result.target.name, wanted.name)) return {point.point, result};
      if (others.size() < kSuggestions) others.push_back(short_name(result.target));
    }
  }
  std::string message = options.profile + " has no experiments on " + wanted.name +
                        (options.point.empty() ? "" : " at " + options.point) + ", so it predicts nothing for it.\n  ";
  message += others.empty() ? "Make a profile with `causal run`, naming that target." : "It has some on:";
  for (const std::string& name : others) message += " " + name;
  throw Error(message);
}

void check_prediction(const std::vector<RunRound>& rounds, const ProfiledTarget& profiled, Verification& result) {
  const CostKey key(result.main.point.kind, result.main.point.name);
  std::vector<PairedCost> costs;
  costs.reserve(rounds.size());
  for (const auto& [before, after] : rounds) {
    costs.push_back({before.seconds_in_target / before.visits.at(key), after.seconds_in_target / after.visits.at(key)});
  }
  const std::string name = short_name(profiled.result.target);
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

Verification verify(VerifyOptions options, const RunControl& control) {
  if (options.runs && *options.runs < 2) throw Error("--runs must be at least 2: one run gives no interval.");
  if (options.profile.empty() == options.target.has_value() || (!options.target && !options.new_target.empty())) {
    throw Error("checking a prediction takes both --profile and a target: --line FILE:LINE or --function NAME.");
  }
  std::optional<ProfiledTarget> profiled;
  if (options.target) profiled = find_profiled_target(options, *options.target);
  if (profiled && profiled->point.is_probe) options.program.progress.push_back(profiled->point.name);

  // Each notice is a warning too, and the result gives those once for both commands.
  RunControl without_notices = control;
  without_notices.on_notice = nullptr;
  std::array<TimedCommand, 2> commands{TimedCommand(side_options(options, false), without_notices),
                                       TimedCommand(side_options(options, true), without_notices)};
  const std::vector<RunRound> rounds = run_rounds(commands, options, control);
  control.status("");
  if (rounds.size() < 2) throw Error("interrupted before each command had run twice, so there is no result.");

  Verification result{.old_command = options.old_command, .new_command = options.new_command, .runs = rounds.size()};
  compare_points(rounds, result);
  result.main = main_cost(result.costs, profiled ? profiled->point.name : options.point);
  if (profiled) check_prediction(rounds, *profiled, result);
  if (control.interrupted()) result.warnings.emplace_back("interrupted: the result is from the runs so far.");
  for (const TimedCommand& command : commands) {
    for (const Warning& warning : command.warnings()) {
      if (!warning.message.starts_with(kShell) && std::ranges::count(result.warnings, warning.message) == 0) {
        result.warnings.push_back(warning.message);
      }
    }
  }
  return result;
}

}  // namespace causal
