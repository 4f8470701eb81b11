#include <unistd.h>

#include <climits>
#include <cmath>
#include <iostream>

#include "bindings/cli/program_input.h"
#include "bindings/cli/terminal_control.h"
#include "commands/option_values.h"
#include "commands/run.h"
#include "libcausal/profile/error.h"
#include "report/terminal_text.h"
#include "report/text_report.h"

namespace causal::cli {
namespace {

std::vector<int> parse_speedups(const Arguments& texts) {
  std::vector<int> speedups;
  for (const std::string& text : texts) {
    const double percent = parse_percent(text, "--speedup");
    if (percent != std::floor(percent) || std::abs(percent) > INT_MAX) {
      throw Error("--speedup takes a whole percentage from 0 to 90, not '" + text + "'.");
    }
    speedups.push_back(static_cast<int>(percent));
  }
  return speedups;
}

}  // namespace

int run_main(const Arguments& arguments) {
  RunOptions options;
  const auto text = [](const char* name, auto take) {
    return po::value<std::string>()->value_name(name)->notifier(take);
  };
  po::options_description description("Options");
  auto add = description.add_options();
  add("output,o", po::value(&options.output)->value_name("FILE"), "where the profile goes (profile.causal)");
  add("line", po::value(&options.targets.lines)->value_name("FILE:LINE"), "speed up this line; repeatable");
  add("function", po::value(&options.targets.functions)->value_name("NAME"),
      "speed up this function and its callees; repeatable");
  add("waits", po::value(&options.targets.waits)->value_name("disk|network|sleep"),
      "shorten all waits of this kind; repeatable");
  add("thread", po::value(&options.targets.threads)->value_name("GLOB"),
      "speed up the threads of this name; repeatable");
  add("speedup", po::value<Arguments>()->value_name("PERCENT")->notifier([&](const Arguments& texts) {
    options.speedups = parse_speedups(texts);
  }),
      "by this much, from 0 to 90; repeatable");
  add("repeat", po::value(&options.repeat)->value_name("N"),
      "run the program N times; with no progress point, a run is the unit");
  add("warmup", text("TIME", [&](const std::string& value) { options.warmup = parse_duration(value, "--warmup"); }),
      "leave this much of the start out");
  add("duration",
      text("TIME", [&](const std::string& value) { options.duration = parse_duration(value, "--duration"); }),
      "end the program this long after the warm-up");
  add("until-settled", po::bool_switch(&options.until_settled), "end the program once the ranking has settled");
  add("seed", po::value<std::uint64_t>()->value_name("N")->notifier([&](std::uint64_t seed) { options.seed = seed; }),
      "make the planner's choices repeatable");
  add("clock",
      text("real|virtual",
           [&](const std::string& value) {
             if (value != "real" && value != "virtual")
               throw Error("--clock takes real or virtual, not '" + value + "'.");
             options.program.virtual_clock = value == "virtual";
           }),
      "virtual slows the monotonic clocks, for a program that paces itself");
  add_program_options(description, options.program);
  add_scope_options(description, options.program);
  const auto command = parse({.usage = "causal run [options] -- PROGRAM [ARGS]\n\n"
                                       "Runs the program, makes one piece of it after another virtually faster, and\n"
                                       "measures what that gains. Without targets or speedups, it chooses them.",
                              .takes_program = true},
                             description, arguments);
  if (!command) return 0;
  options.program.launch.command = *command;
  const RunControl control = terminal_control();
  const RunResult result = run(options, control);
  std::cerr << '\n';
  write_summary(std::cerr, result.profile, TextStyle::of_descriptor(STDERR_FILENO));
  control.notice("for the rest, run `causal report " + printable(as_shell_word(result.path)) + "`");
  return result.status;
}

}  // namespace causal::cli
