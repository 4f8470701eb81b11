#include "report/verification.h"

#include <boost/json/serialize.hpp>
#include <cmath>

#include "report/advice.h"
#include "report/figures.h"
#include "report/findings_json.h"
#include "report/terminal_text.h"

namespace causal {
namespace {

std::string_view change_name(const Comparison& comparison) {
  return !comparison.is_change() ? "no change" : comparison.estimate.gain > 0 ? "faster" : "slower";
}

std::string row_name(const Point& point) {
  if (point.kind == PointKind::kLatency) return "latency of " + point.name;
  return point.name == kWholeRunPoint ? "run time" : "time per " + point.name;
}

std::string p_value_text(const Estimate& estimate) {
  return !estimate.interval ? "" : estimate.p_value < 0.001 ? "<0.001" : figures::fixed(estimate.p_value, 3);
}

/// Whether the two differ by no more than their margins and the point that inserting delays can cost.
std::optional<bool> prediction_holds(const PredictionCheck& check, const Estimate& real) {
  if (!check.prediction || !check.prediction->estimate.interval || !real.interval) return std::nullopt;
  const Interval& predicted = *check.prediction->estimate.interval;
  const double margin = std::hypot(predicted.high - predicted.low, real.interval->high - real.interval->low) / 2;
  return std::abs(check.prediction->estimate.gain - real.gain) <= margin + 1;
}

std::string conclusion(const MeasuredCost& cost) {
  const Estimate& estimate = cost.comparison.estimate;
  if (!cost.comparison.is_change()) {
    return "No change was found in " + cost_name(cost.point) + ": the gain is " + figures::gain(estimate) + ".";
  }
  return "The new command is " + std::string(change_name(cost.comparison)) + ": " + cost_name(cost.point) +
         (estimate.gain > 0 ? " fell by " : " rose by ") + figures::percent(std::abs(estimate.gain)) + ".";
}

std::string describe_check(const PredictionCheck& check, const Estimate& real) {
  std::string text = "The time in " + check.target + " went from " + figures::duration(check.speedup.before) + " to " +
                     figures::duration(check.speedup.after) + ", a speedup of " +
                     figures::gain(check.speedup.estimate) + ".";
  if (!check.prediction) return text;
  text += " For that, the profile predicts a gain of " + figures::gain(check.prediction->estimate) +
          (check.prediction->extrapolated ? ", extrapolated from other speedups" : "") + ". The real gain is " +
          figures::gain(real);
  const std::optional<bool> holds = prediction_holds(check, real);
  return text + (!holds ? "." : *holds ? ": the prediction holds." : ": the two disagree.");
}

boost::json::object comparison_json(const Comparison& comparison) {
  boost::json::object object = estimate_json(comparison.estimate);
  object.erase("pairs");
  object["change"] = change_name(comparison);
  object["old_s"] = comparison.before;
  object["new_s"] = comparison.after;
  return object;
}

boost::json::object cost_json(const MeasuredCost& cost) {
  boost::json::object object = comparison_json(cost.comparison);
  object["name"] = json_text(cost.point.name);
  object["kind"] = cost.point.kind == PointKind::kLatency ? "latency" : "throughput";
  if (cost.point.kind == PointKind::kThroughput)
    object["throughput"] = throughput_change(cost.comparison.estimate.gain);
  return object;
}

boost::json::object check_json(const PredictionCheck& check, const Estimate& real) {
  boost::json::object object{{"gain", nullptr}, {"low", nullptr}, {"high", nullptr}, {"holds", nullptr}};
  if (check.prediction) {
    const Estimate& predicted = check.prediction->estimate;
    object["gain"] = predicted.gain;
    object["extrapolated"] = check.prediction->extrapolated;
    if (predicted.interval) {
      object["low"] = predicted.interval->low;
      object["high"] = predicted.interval->high;
    }
  }
  if (const std::optional<bool> holds = prediction_holds(check, real)) object["holds"] = *holds;
  object["target"] = json_text(check.target);
  object["speedup"] = comparison_json(check.speedup);
  return object;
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
                   {figures::range(estimate.interval)},
                   {is_rate ? figures::signed_percent(throughput_change(estimate.gain)) : ""},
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

std::string verification_json(const Verification& verification) {
  boost::json::object object = cost_json(verification.main);
  object["runs"] = verification.runs;
  object["old_command"] = json_text(verification.old_command);
  object["new_command"] = json_text(verification.new_command);
  boost::json::array& points = object["points"].emplace_array();
  for (const MeasuredCost& cost : verification.costs) points.emplace_back(cost_json(cost));
  if (verification.check) object["prediction"] = check_json(*verification.check, verification.main.comparison.estimate);
  boost::json::array& warnings = object["warnings"].emplace_array();
  for (const std::string& warning : verification.warnings) warnings.emplace_back(json_text(warning));
  return boost::json::serialize(object);
}

}  // namespace causal
