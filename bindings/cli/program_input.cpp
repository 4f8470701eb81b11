#include "bindings/cli/program_input.h"

namespace causal::cli {

void add_program_options(po::options_description& options, ProgramOptions& program) {
  auto add = options.add_options();
  add("progress", po::value(&program.progress)->value_name("SYMBOL|FILE:LINE"),
      "count a unit of work at this function or line; repeatable");
  add("prepare", po::value(&program.prepare)->value_name("COMMAND"), "a shell command to run before each start");
  add("input", po::value(&program.launch.input)->value_name("FILE"), "the program's standard input at each start");
  add("quiet", po::bool_switch(&program.launch.quiet), "discard the program's output");
  add("no-perf", po::bool_switch(&program.no_perf), "use no perf events even where they are allowed");
}

void add_scope_options(po::options_description& options, ProgramOptions& program) {
  auto add = options.add_options();
  add("include", po::value(&program.include)->value_name("GLOB"), "count these files or libraries as your code");
  add("exclude", po::value(&program.exclude)->value_name("GLOB"), "charge these files or libraries to their callers");
}

}  // namespace causal::cli
