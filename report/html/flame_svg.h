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

std::string draw_flame(const FlameDrawing& drawing, const FlameOptions& options);

/// The colours of frames, and the script that fits names into them. The page uses both too.
std::string_view flame_shades();
std::string_view names_script();

}  // namespace causal::report
