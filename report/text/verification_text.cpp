#include "report/text/verification_text.h"

#include <cmath>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/findings/advice.h"

namespace causal::report {
namespace {

std::string row_name(const Point& point) {
  if (point.kind == PointKind::kLatency) return "latency of " + point.name;
  return point.name == kWholeRunPoint ? "run time" : "time per " + point.name;
}

std::string p_value_text(const Estimate& estimate) {
  return !estimate.interval ? "" : estimate.p_value < 0.001 ? "<0.001" : figures::fixed(estimate.p_value, 3);
}

std::string conclusion(const MeasuredCost& cost) {
  const Estimate& estimate = cost.comparison.estimate;
  if (!cost.comparison.is_change()) {
    return "No change was found in " + cost_name(cost.point) + ": the gain is " + gain_text(estimate) + ".";
  }
  return "The new command is " + std::string(change_name(cost.comparison)) + ": " + cost_name(cost.point) +
         (estimate.gain > 0 ? " fell by " : " rose by ") + figures::percent(std::abs(estimate.gain)) + ".";
}

std::string describe_check(const PredictionCheck& check, const Estimate& real) {
  std::string text = "The time in " + check.target + " went from " + figures::duration(check.speedup.before) + " to " +
                     figures::duration(check.speedup.after) + ", a speedup of " + gain_text(check.speedup.estimate) +
                     ".";
  if (!check.prediction) return text;
  text += " For that, the profile predicts a gain of " + gain_text(check.prediction->estimate) +
          (check.prediction->extrapolated ? ", extrapolated from other speedups" : "") + ". The real gain is " +
          gain_text(real);
  const std::optional<bool> holds = prediction_holds(check, real);
  return text + (!holds   ? ": that is inconclusive, since the intervals are wide. Add --runs, or profile for longer."
                 : *holds ? ": the prediction holds."
                          : ": the two disagree.");
}

}  // namespace

void write_verification(std::ostream& out, const Verification& verification, const TextStyle& style) {
  out << "old: " << printable(verification.old_command) << "\nnew: " << printable(verification.new_command) << "\n\n";
  ColumnTable table("lrrrrrrl", {figures::counted(verification.runs, "run") + " of each", "old", "new", "gain",
                                 "95% interval", "throughput", "p", ""});
  for (const auto& [point, comparison] : verification.costs) {
    const Estimate& estimate = comparison.estimate;
    const bool is_rate = point.kind == PointKind::kThroughput && point.name != kWholeRunPoint;
    table.add_row({{row_name(point)},
                   {figures::duration(comparison.before)},
                   {figures::duration(comparison.after)},
                   {figures::percent(estimate.gain)},
                   {range_text(estimate.interval)},
                   {is_rate ? figures::signed_percent(experiments::throughput_change(estimate.gain)) : ""},
                   {p_value_text(estimate)},
                   {std::string(change_name(comparison)), !comparison.is_change() ? Ink::kFaint
                                                          : estimate.gain > 0     ? Ink::kGood
                                                                                  : Ink::kBad}});
  }
  table.write(out, style);
  out << '\n';
  write_paragraph(out, style, "", conclusion(verification.main), Ink::kStrong);
  if (verification.check) {
    write_paragraph(out, style, "", describe_check(*verification.check, verification.main.comparison.estimate));
  }
  for (const std::string& warning : verification.warnings) {
    write_paragraph(out, style, "warning: ", warning, Ink::kCaution);
  }
}

}  // namespace causal::report
