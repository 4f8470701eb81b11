#include "commands/options/common.h"

namespace causal::commands {

Options options_of(program::ProgramOptions& program) {
  return {{"progress", {"SYMBOL|FILE:LINE"}, program.progress, "count a unit of work at this function or line"},
          {"prepare", {"COMMAND"}, program.prepare, "a shell command to run before each start"},
          {"input", kFile, program.launch.input, "the program's standard input at each start"},
          {"quiet", kFlag, program.launch.quiet, "discard the program's output"},
          no_perf_option(program.no_perf),
          {"include", kGlob, program.include, "count these files or libraries as your code"},
          {"exclude", kGlob, program.exclude, "charge these files or libraries to their callers"}};
}

Options options_of(selection::ProfileInput& input) {
  return {{"focus",
           {"PATTERN"},
           input.stacks.focus,
           "keep only stacks with such a function: a part of its name, or a regular expression"},
          {"ignore", {"PATTERN"}, input.stacks.ignore, "drop stacks with such a function"},
          {"thread", {"NAME|ID", "str | int"}, input.stacks.threads, "keep only such threads"},
          {"since", kDate, input.since,
           "keep only what came after: 90s from the start, -5m from the end, '5m ago', 14:30, 2026-03-01T14:30"},
          {"until", kDate, input.until, "keep only what came before"},
          {"label", kLabel, input.labels, "keep only profiles with this label"},
          {"slower-than", {"p99|50ms"}, input.slower_than, "keep only the time inside slow requests"},
          {"event", kName, input.event, "the event of perf script text, or the sample type of pprof"}};
}

Options options_of(report::FlameOptions& drawing, selection::ProfileInput& input) {
  return {{"reverse", kFlag, drawing.reverse, "merge stacks from the innermost function"},
          {"icicle", kFlag, drawing.icicle, "draw the root at the top"},
          {"title", {"TEXT"}, drawing.title, "the graph's heading"},
          {"merge-threads", kFlag, input.merge_threads, "leave thread names out of the stacks"}};
}

Option view_option(std::string& view) {
  return {"view", one_of({kViewNames.begin(), kViewNames.end()}), view, "what stacks are weighed by (cpu)"};
}

Option output_option(std::string& output) {
  return Option("output,o", kFile, output, "instead of standard output").no_keyword();
}

Option no_perf_option(bool& no_perf) {
  return {"no-perf", kFlag, no_perf, "use no perf events even where they are allowed"};
}

}  // namespace causal::commands
