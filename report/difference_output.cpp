#include "report/difference_output.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "report/figures.h"
#include "report/flame_svg.h"
#include "report/terminal_text.h"
#include "report/weight_text.h"

namespace causal {
namespace {

constexpr std::size_t kChangesShown = 15;
/// With fewer samples, a function that takes a tenth of the time can double unseen.
constexpr double kEnoughToCompare = 600;

class ChangeText {
 public:
  ChangeText(const Difference& difference, const Basis& basis) : difference_(difference), basis_(basis) {}

  [[nodiscard]] std::string weight(double value) const { return weight_text(value / basis_.units, difference_.unit); }
  [[nodiscard]] std::string from_to(const Change& change) const {
    return weight(change.before) + " to " + weight(change.after);
  }

  [[nodiscard]] std::string share(const Change& change) const {
    return share_change_text(change.delta(),
                             difference_.total.after > 0 ? difference_.total.after : difference_.total.before);
  }

  [[nodiscard]] std::string overall() const {
    return "In all, " + from_to(difference_.total) + (basis_.description.empty() ? "" : ", " + basis_.description) +
           ".";
  }

 private:
  const Difference& difference_;
  const Basis& basis_;
};

void write_changes(std::ostream& out, const std::string& heading, std::span<const FunctionChange> functions,
                   std::size_t most, const ChangeText& text, const TextStyle& style) {
  if (functions.empty()) return;
  const auto cell = [&](const Change& change, bool is_real) -> ColumnTable::Cell {
    if (change.delta() == 0) return {"0", Ink::kFaint};
    if (!is_real) return {"~" + text.share(change), Ink::kFaint};
    return {text.share(change), change.delta() > 0 ? Ink::kBad : Ink::kGood};
  };
  ColumnTable table("rrrrl", {"self", "total", "total before", "total after", "function"});
  for (const FunctionChange& function : functions.first(std::min(most, functions.size()))) {
    table.add_row({cell(function.self, function.self_changed),
                   cell(function.total, function.total_changed),
                   {printable(text.weight(function.total.before))},
                   {printable(text.weight(function.total.after))},
                   {printable(function.name) + (function.total.after == 0    ? " (gone)"
                                                : function.total.before == 0 ? " (new)"
                                                                             : "")}});
  }
  if (functions.size() > most)
    table.add_note("and " + std::to_string(functions.size() - most) + " more; --all lists them");
  out << '\n' << style.paint(heading, Ink::kStrong) << '\n';
  table.write(out, style);
}

std::string change_style(const Change& change, bool is_real) {
  if (!is_real) return change.after == 0 ? "plain gone" : "plain";
  constexpr int kDepths = 3;
  const int depth = std::min(
      kDepths - 1, static_cast<int>(kDepths * std::abs(change.delta()) / std::max(change.before, change.after)));
  return (change.delta() > 0 ? "red" : "blue") + std::to_string(depth) + (change.after == 0 ? " gone" : "");
}

}  // namespace

void write_difference_table(std::ostream& out, const Difference& difference, const Basis& basis, const TextStyle& style,
                            bool all) {
  const ChangeText text(difference, basis);
  const std::vector<FunctionChange> functions = compare_functions(difference);
  const auto noise = std::ranges::find_if_not(functions, &FunctionChange::changed);
  const auto cheaper =
      std::find_if(functions.begin(), noise, [](const FunctionChange& one) { return one.main_change().delta() < 0; });
  const std::size_t most = all ? functions.size() : kChangesShown;

  write_paragraph(out, style, "", text.overall());
  if (noise == functions.begin()) out << "No change beyond sampling noise.\n";
  if (const double samples = difference.total.observations(); samples > 0 && samples < kEnoughToCompare) {
    write_paragraph(
        out, style, "",
        "With only about " + figures::fixed(samples, 0) +
            " samples in all, large changes can hide in the noise. Record for longer or at a higher --rate" +
            (all ? "." : "; --all lists the likeliest first."),
        Ink::kCaution);
  }
  write_changes(out, "Costs more", {functions.begin(), cheaper}, most, text, style);
  write_changes(out, "Costs less", {cheaper, noise}, most, text, style);
  if (all) write_changes(out, "Within noise", {noise, functions.end()}, most, text, style);
  if (noise == functions.begin() && !all) return;
  std::string legend = "Changes are in percent of the later total; ~ marks one within sampling noise.";
  if (!all && noise != functions.end())
    legend += " Left out as unchanged: " + figures::counted(functions.end() - noise, "function") + ".";
  out << '\n';
  write_paragraph(out, style, "", legend, Ink::kFaint);
}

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
  return draw_flame({difference.names, widths, subtitle, look}, options, true);
}

}  // namespace causal
