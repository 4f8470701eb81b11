#pragma once

#include <ostream>

#include "commands/load_input.h"
#include "report/flame_graph.h"

namespace causal {

struct FlameCommandOptions {
  ProfileInput input;
  std::string view = "cpu";
  FlameOptions drawing;
  std::string output;  ///< Empty for `out`.
};

void draw_flame_graph(const FlameCommandOptions& options, std::ostream& out, const WarningHandler& warn);

}  // namespace causal
