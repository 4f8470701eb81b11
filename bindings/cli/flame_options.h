#pragma once

#include "bindings/cli/profile_input.h"
#include "report/flame_graph.h"

namespace causal::cli {

inline void add_flame_options(po::options_description& options, FlameOptions& drawing, ProfileInput& input) {
  // clang-format off
  options.add_options()
      ("reverse", po::bool_switch(&drawing.reverse), "merge stacks from the innermost function")
      ("icicle", po::bool_switch(&drawing.icicle), "draw the root at the top")
      ("title", po::value(&drawing.title)->value_name("TEXT"), "the graph's heading")
      ("merge-threads", po::bool_switch(&input.merge_threads), "leave thread names out of the stacks");
  // clang-format on
}

}  // namespace causal::cli
