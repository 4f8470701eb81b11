#include <fcntl.h>
#include <unistd.h>

#include <iostream>
#include <random>

#include "bindings/cli/program_input.h"
#include "bindings/cli/terminal_control.h"
#include "commands/option_values.h"
#include "commands/verify.h"
#include "libcausal/profile/error.h"
#include "report/figures.h"

namespace causal::cli {
namespace {

/// While this lives, standard output is standard error, so that the commands' output does not mix with the result.
class DivertedOutput {
 public:
  DivertedOutput() : saved_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
    if (saved_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    if (saved_ < 0) return;
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_;
};

Verification verify_diverted(const VerifyOptions& request) {
  const DivertedOutput diverted;
  return verify(request, terminal_control());
}

template <class Value = std::string, class Store>
auto* stored_by(const char* name, Store store) {
  return po::value<Value>()->value_name(name)->notifier(store);
}

void add_prediction_options(po::options_description& options, VerifyOptions& request) {
  const auto target_of = [&request](TargetKind kind) {
    return [&request, kind](const std::string& name) {
      if (request.target) throw Error("a prediction is for one target: give --line or --function, not both.");
      request.target = Target{.kind = kind, .name = name};
    };
  };
  auto add = options.add_options();
  add("profile", po::value(&request.profile)->value_name("FILE"), "check this profile's prediction for a target");
  add("line", stored_by("FILE:LINE", target_of(TargetKind::kLine)), "the line that was made faster");
  add("function", stored_by("NAME", target_of(TargetKind::kFunction)), "the function that was made faster");
  add("new-target", po::value(&request.new_target)->value_name("NAME"), "its place or name in the new program");
}

}  // namespace

int verify_main(const Arguments& arguments) {
  VerifyOptions request{.seed = std::random_device()()};
  bool json = false;
  std::optional<double> least_gain;
  po::options_description options("Options");
  auto add = options.add_options();
  add("json", po::bool_switch(&json), "print the result for a program to read");
  add("fail-below", stored_by("PERCENT", [&](const auto& text) { least_gain = parse_percent(text, "--fail-below"); }),
      "exit with 1 if the gain is less; may be negative");
  add("runs", stored_by<int>("N", [&](int runs) { request.runs = runs; }),
      "runs of each command; by default 6 to 100, to take about 10 s");
  add("duration", stored_by("TIME", [&](const auto& text) { request.duration = parse_duration(text, "--duration"); }),
      "end each run after this long");
  add("point", po::value(&request.point)->value_name("NAME"), "the progress point to judge by; `run` for run time");
  add("seed", po::value(&request.seed)->value_name("N"), "makes the order of the runs repeatable");
  add_program_options(options, request.program);
  add_prediction_options(options, request);
  const auto commands = parse({"causal verify [options] 'OLD COMMAND' 'NEW COMMAND'\n\n"
                               "Runs both in turns, with no delays inserted, and prints the real change."},
                              options, arguments);
  if (!commands) return 0;
  if (commands->size() != 2) {
    throw Error("verify takes two commands, each in quotes.\n  For example: causal verify './old input' './new input'");
  }
  request.old_command = commands->front();
  request.new_command = commands->back();

  const Verification result = verify_diverted(request);
  if (json) {
    std::cout << verification_json(result) << '\n';
  } else {
    write_verification(std::cout, result, TextStyle::of_descriptor(STDOUT_FILENO));
  }
  if (!std::cout.flush()) throw Error("the result could not be written: standard output is closed, or the disk full.");
  const double gain = result.main.comparison.estimate.gain;
  if (!least_gain || gain >= *least_gain) return 0;
  std::cerr << "causal: the gain, " << figures::percent(gain) << ", is below " << figures::percent(*least_gain)
            << ".\n";
  return 1;
}

}  // namespace causal::cli
