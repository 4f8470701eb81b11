#pragma once

#include "commands/options/common.h"

namespace causal::commands {

struct FlameVerbOptions {
  selection::ProfileInput input;
  std::string view = "cpu";
  report::FlameOptions drawing;
  std::string output;  ///< Empty for `out`.
};

Syntax syntax_of(FlameVerbOptions& options);

void draw_flame_graph(const FlameVerbOptions& options, std::ostream& out, const selection::WarningHandler& warn);

}  // namespace causal::commands
