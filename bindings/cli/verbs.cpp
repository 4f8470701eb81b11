// Joins each verb of `commands` to the words after its options, to the terminal and to the exit status.
#include "bindings/cli/verbs.h"

#include <unistd.h>

#include <iostream>
#include <thread>

#include "bindings/cli/full_screen.h"
#include "bindings/cli/standard_streams.h"
#include "bindings/cli/terminal_control.h"
#include "commands/diff.h"
#include "commands/doctor.h"
#include "commands/export.h"
#include "commands/flame.h"
#include "commands/record.h"
#include "commands/report.h"
#include "commands/run.h"
#include "commands/stacks.h"
#include "commands/standby.h"
#include "commands/top.h"
#include "commands/verify.h"
#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"
#include "report/json/results.h"
#include "report/text/diagnosis_text.h"
#include "report/text/text_report.h"
#include "report/text/verification_text.h"
#include "wallclock/sampler/attach_permission.h"

namespace causal::cli {
namespace {

using namespace commands;

/// One frame after another, for a pipe or a file.
class PlainDisplay final : public TopDisplay {
 public:
  [[nodiscard]] Shape shape() const override { return {.style = {.width = 200}, .height = 30}; }
  bool show(const std::string& frame) override { return static_cast<bool>(std::cout << frame << std::endl); }
  std::optional<char> read_key(Nanoseconds longest) override {
    std::this_thread::sleep_for(longest);
    return std::nullopt;
  }
};

report::TextStyle output_style() { return report::TextStyle::of_descriptor(STDOUT_FILENO); }

std::vector<formats::ProfileSource> sources_of(const Arguments& paths) {
  std::vector<formats::ProfileSource> sources;
  for (const std::string& path : paths) sources.push_back({path});
  return sources;
}

/// The one process id that was given, by `--pid` or as a word.
int only_pid(std::optional<int> pid, const Arguments& words, const std::string& usage) {
  if (!words.empty()) pid = !pid && words.size() == 1 ? parse_number<int>(words.front()) : std::nullopt;
  if (!pid) throw Error("give the id of one process, as in `" + usage + "`.\n  `pidof NAME` finds a program's id.");
  return *pid;
}

int write_closing_words(const StoredProfile& stored) {
  if (stored.digest) write_summary(std::cerr << '\n', *stored.digest, report::TextStyle::of_descriptor(STDERR_FILENO));
  std::cerr << "\ncausal: for the rest, run `causal report " << printable(as_shell_word(stored.path)) << "`\n";
  return stored.status;
}

int perform(RunOptions& options, const Arguments& command) {
  options.program.launch.command = command;
  return write_closing_words(commands::run(options, terminal_control()));
}

int perform(RecordOptions& options, const Arguments& command) {
  options.program.launch.command = command;
  return write_closing_words(commands::record(options, terminal_control()));
}

int perform(StandbyOptions& options, const Arguments& command) {
  options.command = command;
  standby(options, print_warning);
}

int perform(ReportOptions& options, const Arguments& paths) {
  options.input.sources = sources_of(paths.empty() ? Arguments{"profile.causal"} : paths);
  options.style = output_style();
  write_standard_output([&](std::ostream& out) { commands::report(options, out); }, true);
  return 0;
}

int perform(FlameVerbOptions& options, const Arguments& paths) {
  options.input.sources = sources_of(paths);
  if (options.output.empty() && isatty(STDOUT_FILENO) != 0)
    throw Error("a flame graph is a file for a browser.\n  Add --output flame.svg");
  write_standard_output([&](std::ostream& out) { draw_flame_graph(options, out, print_warning); });
  return 0;
}

int perform(DiffOptions& options, const Arguments& paths) {
  options.input.sources = sources_of(paths);
  options.style = output_style();
  // The table makes names printable itself, and its colours must get through.
  write_standard_output([&](std::ostream& out) { diff_profiles(options, out, print_warning); },
                        options.format != "folded");
  return 0;
}

int perform(ExportOptions& options, const Arguments& paths) {
  options.input.sources = sources_of(paths);
  if (options.format == "pprof" && options.output.empty() && isatty(STDOUT_FILENO) != 0)
    throw Error("pprof is binary, and standard output is a terminal.\n  Add --output profile.pb.gz");
  write_standard_output([&](std::ostream& out) { export_profile(options, out, print_warning); });
  return 0;
}

int perform(VerifyOptions& options, const Arguments& lines) {
  if (lines.size() != 2)
    throw Error("verify takes two commands, each in quotes.\n  For example: causal verify './old input' './new input'");
  options.old_command = lines.front();
  options.new_command = lines.back();
  const report::Verification result = [&] {
    const DivertedOutput diverted;
    return commands::verify(options, terminal_control());
  }();
  const auto write = [&](std::ostream& out) {
    options.json ? void(out << to_json(report::describe_verification, result) << '\n')
                 : write_verification(out, result, output_style());
  };
  write_standard_output(write, true);
  const double gain = result.main.comparison.estimate.gain;
  if (!options.fail_below || gain >= *options.fail_below) return 0;
  print_warning("the gain, " + figures::percent(gain) + ", is below " + figures::percent(*options.fail_below) + ".");
  return 1;
}

int perform(DoctorOptions& options, const Arguments& command) {
  options.program.launch.command = command;
  const report::Diagnosis diagnosis = commands::doctor(options, terminal_control());
  write_diagnosis(std::cout, diagnosis, output_style());
  return diagnosis.is_blocked() ? 1 : 0;
}

int perform(TopOptions& options, const Arguments& words) {
  options.pid = wallclock::check_attachable(only_pid(options.pid, words, "causal top --pid PID"));
  const RunControl control = terminal_control(process::Catch::kRequestsToEnd);
  const char* const terminal = std::getenv("TERM");
  if (isatty(STDOUT_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb")) {
    FullScreen screen;
    commands::top(options, screen, control);
  } else {
    PlainDisplay plain;
    commands::top(options, plain, control);
  }
  return 0;
}

int perform(StacksOptions& options, const Arguments& words) {
  write_stacks(only_pid(options.pid, words, "causal stacks PID"), std::cout, output_style());
  return 0;
}

template <class VerbOptions>
int main_of(const Arguments& arguments) {
  VerbOptions options;
  const std::optional<Arguments> words = parse(syntax_of(options), arguments);
  return words ? perform(options, *words) : 0;
}

constexpr Verb kVerbs[] = {
    {"run", "find out which speedup would matter, by experiment", main_of<RunOptions>},
    {"standby", "start a service so that `run --pid` can experiment on it", main_of<StandbyOptions>},
    {"record", "record CPU, wall-clock and off-CPU stacks", main_of<RecordOptions>},
    {"report", "show the findings of one or more profiles", main_of<ReportOptions>},
    {"flame", "draw a flame graph", main_of<FlameVerbOptions>},
    {"diff", "show what changed between two profiles", main_of<DiffOptions>},
    {"export", "write a profile in another tool's format", main_of<ExportOptions>},
    {"verify", "measure a real change", main_of<VerifyOptions>},
    {"doctor", "check what this machine and a program allow", main_of<DoctorOptions>},
    {"top", "watch a running process", main_of<TopOptions>},
    {"stacks", "print every stack of a running process once", main_of<StacksOptions>},
};

}  // namespace

std::span<const Verb> verbs() { return kVerbs; }

}  // namespace causal::cli
