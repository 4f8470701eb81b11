// Gains: predicted, and really measured.
#include "report/findings/advice.h"
#include "report/json/results.h"

namespace causal::report {
namespace {

const char* kind_name(PointKind kind) { return kind == PointKind::kLatency ? "latency" : "throughput"; }

void put_interval(Fields& out, const std::optional<Interval>& interval) {
  out.put("low", only_if(interval.has_value(), interval.value_or(Interval{}).low));
  out.put("high", only_if(interval.has_value(), interval.value_or(Interval{}).high));
}

void put_estimate(Fields& out, const Estimate& estimate) {
  out.put("gain", estimate.gain);
  put_interval(out, estimate.interval);
  out.put("p_value", only_if(estimate.interval.has_value(), estimate.p_value));
}

void put_throughput(Fields& out, const Estimate& estimate, PointKind kind) {
  out.put_if(kind == PointKind::kThroughput, "throughput", experiments::throughput_change(estimate.gain));
}

auto curve_point_of(PointKind kind) {
  return [kind](Fields& out, const CurvePoint& point) {
    out.begin("CurvePoint", "`low` and `high` bound a 95% interval, and are None with too little data.");
    out.put("speedup", point.speedup);
    put_estimate(out, point.estimate);
    out.put("pairs", point.estimate.pairs);
    put_throughput(out, point.estimate, kind);
  };
}

void describe_self_check(Fields& out, const experiments::SelfCheck& check) {
  out.begin("Check", "`error` is in points of gain, and `escaped` the percentage of time that was not stretched.");
  out.put("passed", check.passed);
  out.put("error", check.error);
  out.put("escaped", check.escaped);
}

void describe_fit(Fields& out, const experiments::Fit& fit, PointKind kind) {
  constexpr int kBandStep = 5;
  out.begin("Fit");
  out.put("slope", fit.slope);
  out.put("slope_low", fit.slope_interval.low);
  out.put("slope_high", fit.slope_interval.high);
  out.put("knee", fit.knee, [=](Fields& into, const experiments::Knee& knee) {
    curve_point_of(kind)(into, {knee.speedup, knee.estimate});
    into.begin("Knee");
    into.put("slope_after", knee.slope_after);
  });
  out.put("greatest", fit.greatest, curve_point_of(kind));
  std::vector<CurvePoint> band = fit.band;
  std::erase_if(band, [&](const CurvePoint& point) {
    const bool is_corner = (fit.knee && point.speedup == fit.knee->speedup) || point.speedup == fit.band.back().speedup;
    return point.speedup % kBandStep != 0 && !is_corner;
  });
  out.put("band", band, [](Fields& into, const CurvePoint& point) {
    into.begin("FittedPoint");
    into.put("speedup", point.speedup);
    into.put("gain", point.estimate.gain);
    put_interval(into, point.estimate.interval.value_or(Interval{}));
  });
}

void describe_target(Fields& out, const TargetResult& result, const PointResult& point, const Analysis& analysis) {
  const Target& target = result.target;
  const PointKind kind = point.point.kind;
  const auto put_known = [&](const char* name, const std::string& text) {
    out.put(name, only_if(!text.empty(), text));
  };
  out.begin("Target", "`curve` holds measured points only. `p50` and `p99` are the curves of a latency's percentiles.");
  out.put("target", target.name);
  out.put("verdict", result.verdict.name);
  out.put("check", result.check, describe_self_check);
  out.put("confirmed", result.confirmed);
  out.put("headline", result.headline, [&](Fields& into, const CurvePoint& headline) {
    curve_point_of(kind)(into, headline);
    into.begin("Headline");
    into.put("fitted", result.headline_is_fitted);
  });
  out.put("curve", result.curve, curve_point_of(kind));
  out.put_if(kind == PointKind::kLatency, "p50", result.p50, curve_point_of(kind));
  out.put_if(kind == PointKind::kLatency, "p99", result.p99, curve_point_of(kind));
  out.put("fit", result.fit, [=](Fields& into, const experiments::Fit& fit) { describe_fit(into, fit, kind); });
  out.put("share", result.share);
  out.put("phase_share", result.phase_share);
  out.put("pairs", result.pairs);
  put_known("file", target.file);
  out.put("line", only_if(target.line > 0, target.line));
  put_known("function", target.function);
  put_known("module", target.module);
  put_known("refines", target.refines);
  std::vector<std::string> warnings;
  for (const Warning& warning : analysis.warnings) {
    if (concerns(warning, result, point)) warnings.push_back(warning.message);
  }
  out.put("warnings", warnings);
}

void describe_point(Fields& out, const PointResult& point, const Analysis& analysis) {
  const auto target = [&](Fields& into, const TargetResult& result) { describe_target(into, result, point, analysis); };
  out.begin("Point", "`targets` holds lines, and `classes` waits, threads and combinations. Each list is best first.");
  out.put("name", point.point.name);
  out.put("kind", kind_name(point.point.kind));
  out.put("visits", point.visits);
  out.put("rate_per_s", point.rate);
  out.put_if(point.mean_latency.has_value(), "mean_latency_s", to_seconds(point.mean_latency.value_or(Nanoseconds{})));
  out.put("speedup", point.speedup);
  out.put("coverage", only_if(point.coverage.has_value(), point.coverage.value_or(experiments::Coverage{}).share));
  out.put("advice", advise(point));
  out.put("targets", point.lines, target);
  out.put("functions", point.functions, target);
  out.put("classes", point.classes, target);
}

void describe_change(Fields& out, const Comparison& comparison) {
  out.begin("Change");
  put_estimate(out, comparison.estimate);
  out.put("change", change_name(comparison));
  out.put("old_s", comparison.before);
  out.put("new_s", comparison.after);
}

void describe_cost(Fields& out, const MeasuredCost& cost) {
  describe_change(out, cost.comparison);
  out.begin("ChangeAtPoint");
  out.put("name", cost.point.name);
  out.put("kind", kind_name(cost.point.kind));
  put_throughput(out, cost.comparison.estimate, cost.point.kind);
}

}  // namespace

void describe_findings(Fields& out, const Profile& profile, const Analysis& analysis, const TimeSummary& time) {
  out.begin("Findings");
  out.put("command", profile.command);
  out.put("labels", profile.labels);
  out.put("experiments", analysis.pairs);
  out.put("points", analysis.points,
          [&](Fields& into, const PointResult& point) { describe_point(into, point, analysis); });
  out.put("time", time, describe_time);
  std::vector<std::string> warnings;
  std::ranges::transform(analysis.warnings, std::back_inserter(warnings), with_its_target);
  const std::string reason = why_no_ranking(profile, analysis);
  if (profile.origin == Origin::kRun && !reason.empty()) warnings.push_back(reason);
  if (!profile.samples.empty() || !profile.usage.empty())
    warnings.insert(warnings.end(), time.warnings.begin(), time.warnings.end());
  out.put("warnings", warnings);
}

void describe_measurement(Fields& out, const experiments::ExperimentResult& result) {
  curve_point_of(result.point.kind)(out, {result.speedup, result.estimate});
  out.begin("Measurement");
  out.put("target", result.target);
  out.put("point", result.point.name);
  out.put("check", result.check, describe_self_check);
  out.put("warnings", result.warnings);
}

void describe_verification(Fields& out, const Verification& verification) {
  const auto describe_prediction = [&](Fields& into, const PredictionCheck& check) {
    const experiments::Prediction prediction = check.prediction.value_or(experiments::Prediction{});
    into.begin("Prediction", "`speedup` is how much faster the target became, and `gain` what was predicted for that.");
    into.put("gain", only_if(check.prediction.has_value(), prediction.estimate.gain));
    put_interval(into, prediction.estimate.interval);
    into.put("holds", prediction_holds(check, verification.main.comparison.estimate));
    into.put_if(check.prediction.has_value(), "extrapolated", prediction.extrapolated);
    into.put("target", check.target);
    into.put("speedup", check.speedup, describe_change);
  };
  describe_cost(out, verification.main);
  out.begin("VerifiedChange");
  out.put("runs", verification.runs);
  out.put("old_command", verification.old_command);
  out.put("new_command", verification.new_command);
  out.put("points", verification.costs, describe_cost);
  out.put_if(verification.check.has_value(), "prediction", verification.check.value_or(PredictionCheck{}),
             describe_prediction);
  out.put("warnings", verification.warnings);
}

}  // namespace causal::report
