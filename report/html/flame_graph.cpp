#include "report/html/flame_graph.h"

#include "report/findings/weight_text.h"
#include "report/html/flame_svg.h"

namespace causal::report {
namespace {

/// A function has the same shade in every graph.
std::string frame_shade(const std::string& name, View view) {
  constexpr unsigned kShades = 6;
  unsigned sum = 0;
  for (const char letter : name) sum = sum * 31 + static_cast<unsigned char>(letter);
  const char* const family = view == View::kOffCpu ? "cool" : view == View::kAlloc ? "green" : "warm";
  return family + std::to_string(sum % kShades);
}

std::string draw_plain_flame(const StackView& given, const FlameOptions& options, bool standalone) {
  const StackView view = options.reverse ? reversed(given) : given;
  const auto figure = [&](double weight) {
    return weight_text(weight, view.unit) + " (" + share_text(weight, view.total) + ")";
  };
  const auto look = [&](const CallNode& node) {
    if (node.depth == 0) return FrameLook{"total " + figure(node.width), "plain"};
    // Reversed, the first row is where the time was spent, and the rest are callers.
    const WeightedStack& first = view.stacks[node.first];
    const double self =
        options.reverse ? (node.depth == 1 ? node.width : 0) : (first.names.size() == node.depth ? first.weight : 0);
    return FrameLook{"total " + figure(node.width) + ", self " + figure(self),
                     frame_shade(view.names[node.name], view.view)};
  };
  const std::string subtitle = weight_text(view.total, view.unit) + " in all. " +
                               (options.reverse ? "Innermost functions first, then their callers. " : "") +
                               "Click a frame to zoom, or use the arrow keys and Enter.";
  return draw_flame({view.names, view.stacks, subtitle, look}, options, standalone);
}

}  // namespace

std::string flame_element(const StackView& view, const FlameOptions& options) {
  return draw_plain_flame(view, options, false);
}

std::string flame_document(const StackView& view, const FlameOptions& options) {
  return draw_plain_flame(view, options, true);
}

}  // namespace causal::report
