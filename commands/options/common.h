// The options that several verbs have.
#pragma once

#include "commands/options/option.h"
#include "libcausal/program/program_options.h"
#include "report/html/flame_graph.h"
#include "selection/load_input.h"

namespace causal::commands {

Options options_of(program::ProgramOptions& program);
/// All but its sources, which are the words after the options.
Options options_of(selection::ProfileInput& input);
Options options_of(report::FlameOptions& drawing, selection::ProfileInput& input);

Option view_option(std::string& view);
Option output_option(std::string& output);
Option no_perf_option(bool& no_perf);

}  // namespace causal::commands
