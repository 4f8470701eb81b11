#include "report/text/difference_table.h"

#include <algorithm>
#include <span>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/findings/weight_text.h"

namespace causal::report {
namespace {

constexpr std::size_t kChangesShown = 15;
/// With fewer samples, a function that takes a tenth of the time can double unseen.
constexpr double kEnoughToCompare = 600;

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

}  // namespace causal::report
