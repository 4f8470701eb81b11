#include "report/json_report.h"

#include <boost/json/serialize.hpp>

#include "libcausal/profile/text.h"
#include "report/advice.h"
#include "report/findings_json.h"
#include "report/time_json.h"

namespace causal {
namespace {

constexpr int kBandStep = 5;

boost::json::object curve_point_json(const CurvePoint& point, PointKind kind) {
  boost::json::object object{{"speedup", point.speedup}};
  const boost::json::object estimate = estimate_json(point.estimate);
  object.insert(estimate.begin(), estimate.end());
  if (kind == PointKind::kThroughput) object["throughput"] = throughput_change(point.estimate.gain);
  return object;
}

boost::json::array curve_json(const std::vector<CurvePoint>& curve, PointKind kind) {
  boost::json::array array;
  for (const CurvePoint& point : curve) array.emplace_back(curve_point_json(point, kind));
  return array;
}

boost::json::object fit_json(const Fit& fit, PointKind kind) {
  boost::json::array band;
  for (const auto& [speedup, estimate] : fit.band) {
    const bool is_corner = (fit.knee && speedup == fit.knee->speedup) || speedup == fit.band.back().speedup;
    if (speedup % kBandStep != 0 && !is_corner) continue;
    const Interval interval = estimate.interval.value_or(Interval{});
    band.emplace_back(boost::json::object{
        {"speedup", speedup}, {"gain", estimate.gain}, {"low", interval.low}, {"high", interval.high}});
  }
  boost::json::object object{{"slope", fit.slope},
                             {"slope_low", fit.slope_interval.low},
                             {"slope_high", fit.slope_interval.high},
                             {"knee", nullptr}};
  if (fit.knee) {
    boost::json::object knee = curve_point_json({fit.knee->speedup, fit.knee->estimate}, kind);
    knee["slope_after"] = fit.knee->slope_after;
    object["knee"] = std::move(knee);
  }
  object["greatest"] = curve_point_json(fit.greatest, kind);
  object["band"] = std::move(band);
  return object;
}

boost::json::value text_or_null(const std::string& text) {
  return text.empty() ? boost::json::value() : json_text(text);
}

boost::json::object target_json(const TargetResult& result, const PointResult& point, const Analysis& analysis) {
  const Target& target = result.target;
  const PointKind kind = point.point.kind;
  boost::json::object object;
  object["target"] = json_text(target.name);
  object["verdict"] = verdict_name(result.verdict);
  object["check"] = result.check ? boost::json::value{{"passed", result.check->passed},
                                                      {"error", result.check->error},
                                                      {"escaped", result.check->escaped}}
                                 : nullptr;
  object["confirmed"] = result.confirmed;
  object["headline"] = curve_point_json(result.headline, kind);
  object["headline"].as_object()["fitted"] = result.headline_is_fitted;
  object["curve"] = curve_json(result.curve, kind);
  if (kind == PointKind::kLatency) {
    object["p50"] = curve_json(result.p50, kind);
    object["p99"] = curve_json(result.p99, kind);
  }
  object["fit"] = result.fit ? boost::json::value(fit_json(*result.fit, kind)) : nullptr;
  object["share"] = result.share;
  object["phase_share"] = result.phase_share;
  object["pairs"] = result.pairs;
  object["file"] = text_or_null(target.file);
  object["line"] = target.line > 0 ? boost::json::value(target.line) : nullptr;
  object["function"] = text_or_null(target.function);
  object["module"] = text_or_null(target.module);
  object["refines"] = text_or_null(target.refines);
  boost::json::array& warnings = object["warnings"].emplace_array();
  for (const Warning& warning : analysis.warnings) {
    if (concerns(warning, result, point)) warnings.emplace_back(json_text(warning.message));
  }
  return object;
}

boost::json::object point_json(const PointResult& point, const Analysis& analysis) {
  boost::json::object object;
  object["name"] = json_text(point.point.name);
  object["kind"] = point.point.kind == PointKind::kLatency ? "latency" : "throughput";
  object["visits"] = point.visits;
  object["rate_per_s"] = point.rate;
  if (point.mean_latency) object["mean_latency_s"] = to_seconds(*point.mean_latency);
  object["speedup"] = point.speedup;
  boost::json::array& advice = object["advice"].emplace_array();
  for (const std::string& sentence : advise(point)) advice.emplace_back(json_text(sentence));
  for (const auto& [key, results] :
       {std::pair("targets", &point.lines), {"functions", &point.functions}, {"classes", &point.classes}}) {
    boost::json::array& list = object[key].emplace_array();
    for (const TargetResult& result : *results) list.emplace_back(target_json(result, point, analysis));
  }
  return object;
}

}  // namespace

boost::json::string json_text(std::string_view text) { return {escape_unsafe(text, "\n\t")}; }

boost::json::object estimate_json(const Estimate& estimate) {
  boost::json::object object{
      {"gain", estimate.gain}, {"low", nullptr}, {"high", nullptr}, {"p_value", nullptr}, {"pairs", estimate.pairs}};
  if (estimate.interval) {
    object["low"] = estimate.interval->low;
    object["high"] = estimate.interval->high;
    object["p_value"] = estimate.p_value;
  }
  return object;
}

boost::json::array points_json(const Analysis& analysis) {
  boost::json::array points;
  for (const PointResult& point : analysis.points) points.emplace_back(point_json(point, analysis));
  return points;
}

std::string json_report(const Profile& profile) {
  const Analysis analysis = analyse(profile);
  boost::json::object report;
  boost::json::array& command = report["command"].emplace_array();
  for (const std::string& word : profile.command) command.emplace_back(json_text(word));
  boost::json::object& labels = report["labels"].emplace_object();
  for (const auto& [key, value] : profile.labels) labels[json_text(key)] = json_text(value);
  report["experiments"] = analysis.pairs;
  report["points"] = points_json(analysis);

  const TimeSummary time = summarize_time(profile);
  report["time"] = time_json(time);
  boost::json::array& warnings = report["warnings"].emplace_array();
  for (const Warning& warning : analysis.warnings) warnings.emplace_back(json_text(with_its_target(warning)));
  if (const std::string reason = why_no_ranking(profile, analysis); profile.origin == Origin::kRun && !reason.empty()) {
    warnings.emplace_back(reason);
  }
  if (!profile.samples.empty() || !profile.usage.empty()) {
    for (const std::string& message : time.warnings) warnings.emplace_back(json_text(message));
  }
  return boost::json::serialize(report);
}

}  // namespace causal
