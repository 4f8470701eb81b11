// The drawing that plain and differential flame graphs share.
#pragma once

#include <functional>
#include <optional>

#include "report/html/call_tree.h"
#include "report/html/flame_graph.h"

namespace causal::report {

struct FrameLook {
  std::string figures;          ///< Shown on hover, after the name.
  std::string style;            ///< Classes of assets/flame.css.
  std::optional<double> share;  ///< What a search counts it as, if not its width.
};

struct FlameDrawing {
  const std::vector<std::string>& names;
  const std::vector<WeightedStack>& stacks;
  std::string subtitle;
  std::function<FrameLook(const CallNode&)> look;
};

std::string draw_flame(const FlameDrawing& drawing, const FlameOptions& options, bool standalone);

}  // namespace causal::report
