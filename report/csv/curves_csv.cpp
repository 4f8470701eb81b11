#include "report/csv/curves_csv.h"

#include "formats/csv.h"
#include "libcausal/base/figures.h"

namespace causal::report {
namespace {

void write_curve_rows(const Point& point, const std::string& kind, const std::vector<TargetResult>& targets,
                      std::ostream& out) {
  constexpr int kDecimals = 3;
  for (const TargetResult& result : targets) {
    for (const auto& [speedup, estimate] : result.curve) {
      formats::write_csv_row(
          {formats::csv_text(point.name), point.kind == PointKind::kLatency ? "latency" : "throughput",
           formats::csv_text(result.target.name), kind, std::string(result.verdict.name), std::to_string(speedup),
           figures::fixed(estimate.gain, kDecimals),
           estimate.interval ? figures::fixed(estimate.interval->low, kDecimals) : "",
           estimate.interval ? figures::fixed(estimate.interval->high, kDecimals) : "", std::to_string(estimate.pairs)},
          out);
    }
  }
}

}  // namespace

void write_curves_csv(const Analysis& analysis, std::ostream& out) {
  out << "point,point_kind,target,target_kind,verdict,speedup,gain,low,high,pairs\n";
  for (const PointResult& result : analysis.points) {
    write_curve_rows(result.point, "line", result.lines, out);
    write_curve_rows(result.point, "function", result.functions, out);
    write_curve_rows(result.point, "class", result.classes, out);
  }
}

}  // namespace causal::report
