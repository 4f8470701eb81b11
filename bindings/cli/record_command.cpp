#include <unistd.h>

#include <iostream>

#include "bindings/cli/program_input.h"
#include "bindings/cli/terminal_control.h"
#include "commands/load_input.h"
#include "commands/option_values.h"
#include "commands/record.h"
#include "libcausal/profile/error.h"
#include "report/terminal_text.h"
#include "report/text_report.h"

namespace causal::cli {
namespace {

template <class Value>
po::typed_value<Value>* into(std::optional<Value>& value, const char* name) {
  return po::value<Value>()->value_name(name)->notifier([&value](const Value& given) { value = given; });
}

template <class Duration>
po::typed_value<std::string>* time_into(Duration& value, const char* option) {
  return po::value<std::string>()->value_name("TIME")->notifier(
      [&value, option](const std::string& text) { value = parse_duration(text, option); });
}

/// A failure here must not replace the program's status.
void write_closing_words(const std::filesystem::path& path) {
  if (!is_regular_file(path) && !is_directory(path)) return;
  try {
    if (is_regular_file(path)) {
      std::cerr << '\n';
      write_summary(std::cerr, load_input({.paths = {path}}), TextStyle::of_descriptor(STDERR_FILENO));
    }
    std::cerr << "\ncausal: for the rest, run `causal report " << printable(as_shell_word(path)) << "`\n";
  } catch (const Error& error) {
    std::cerr << "causal: " << error.what() << '\n';
  }
}

}  // namespace

int record_main(const Arguments& arguments) {
  RecordOptions record_options;
  std::string output;
  std::vector<std::string> labels;
  bool alloc = false;
  po::options_description options("Options");
  auto add = options.add_options();
  add("output,o", po::value(&output)->value_name("FILE"), "default profile.causal; with --rotate, the folder profiles");
  add("pid,p", into(record_options.pid, "PID"), "attach to a running process and its children");
  add("duration", time_into(record_options.duration, "--duration"), "stop after this long, and end a launched program");
  add("warmup", time_into(record_options.warmup, "--warmup"), "leave out this much at the start");
  add("rate", into(record_options.rate, "HZ"), "samples a second: 997, or 199 with --pid, or 19 with --rotate");
  add("alloc", po::bool_switch(&alloc), "also sample allocations, by bytes");
  add("rotate", time_into(record_options.rotate, "--rotate"), "write a folder, with a new profile this often");
  add("keep", into(record_options.keep, "N"), "the most files that the folder holds (default 60)");
  add("label", po::value(&labels)->value_name("KEY=VALUE"), "tag the profile, such as version=1.4; repeatable");
  add_program_options(options, record_options.program);
  add_scope_options(options, record_options.program);
  const auto command = parse({"causal record [options] -- PROGRAM [ARGS]\n       causal record [options] --pid PID "
                              "[--duration 30s]\n\nRecords where every thread runs and waits, with no delays inserted.",
                              true},
                             options, arguments);
  if (!command) return 0;
  record_options.program.launch.command = *command;
  record_options.output = output;
  record_options.labels = parse_labels(labels);
  if (alloc) record_options.program.bytes_per_allocation_sample = kDefaultBytesPerAllocationSample;

  const RecordResult result = record(record_options, terminal_control());
  write_closing_words(result.path);
  return result.status;
}

}  // namespace causal::cli
