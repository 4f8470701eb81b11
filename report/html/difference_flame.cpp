#include <algorithm>
#include <cmath>

#include "report/findings/weight_text.h"
#include "report/html/flame_svg.h"

namespace causal::report {
namespace {

std::string change_style(const Change& change, bool is_real) {
  if (!is_real) return change.after == 0 ? "plain gone" : "plain";
  constexpr int kDepths = 3;
  const int depth = std::min(
      kDepths - 1, static_cast<int>(kDepths * std::abs(change.delta()) / std::max(change.before, change.after)));
  return (change.delta() > 0 ? "red" : "blue") + std::to_string(depth) + (change.after == 0 ? " gone" : "");
}

}  // namespace

std::string difference_flame_document(const Difference& difference, const Basis& basis, const FlameOptions& options) {
  std::vector<WeightedStack> widths;
  for (const StackChange& stack : difference.stacks)
    widths.push_back({stack.names, std::max(stack.change.before, stack.change.after)});
  const ChangeText text(difference, basis);
  // A tree has at most twice as many distinct totals as stacks.
  const std::size_t tests = 2 * widths.size();
  const auto figure = [&](const Change& change) {
    if (change.delta() == 0) return text.weight(change.after) + " (unchanged)";
    return text.from_to(change) + " (" + text.share(change) + (change.is_beyond_noise(tests) ? ")" : ", within noise)");
  };
  const auto look = [&](const CallNode& node) {
    Change total;
    for (std::size_t index = node.first; index < node.last; ++index) total += difference.stacks[index].change;
    const StackChange& first = difference.stacks[node.first];
    const Change self = options.reverse ? (node.depth == 1 ? total : Change())
                                        : (first.names.size() == node.depth ? first.change : Change());
    return FrameLook{(total.after == 0 ? "gone: total " : "total ") + figure(total) + ", self " + figure(self),
                     change_style(total, total.is_beyond_noise(tests)),
                     difference.total.after > 0 ? total.after / difference.total.after : 0};
  };
  const std::string subtitle =
      text.overall() +
      " Red costs more, blue less, grey is within noise, dashed is gone. Percentages are of the later total.";
  return draw_flame({difference.names, widths, subtitle, look}, options);
}

}  // namespace causal::report
