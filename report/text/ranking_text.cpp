#include "report/text/ranking_text.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/class_names.h"
#include "report/findings/advice.h"
#include "report/text/curve_plot.h"

namespace causal::report {
namespace {

// What the columns after a target's name take up.
constexpr std::size_t kFigureColumns = 62;

Ink verdict_ink(Verdict verdict) {
  if (verdict.tone == Tone::kCaution) return Ink::kCaution;
  return pays(verdict) ? Ink::kGood : verdict.tone == Tone::kBad ? Ink::kBad : Ink::kFaint;
}

std::string percentile_cell(const std::vector<CurvePoint>& series, int speedup) {
  const auto found = std::ranges::find(series, speedup, &CurvePoint::speedup);
  if (found == series.end()) return "";
  const Estimate& estimate = found->estimate;
  if (!estimate.interval) return figures::percent(estimate.gain, 0);
  return figures::percent(estimate.gain, 0) + " ±" +
         figures::fixed((estimate.interval->high - estimate.interval->low) / 2, 0);
}

class RankingWriter {
 public:
  RankingWriter(std::ostream& out, const TextStyle& style, const PointResult& point, std::vector<Warning>& warnings)
      : out_(out), style_(style), point_(point), warnings_(warnings) {
    for (const auto* list : {&point.lines, &point.functions, &point.classes}) {
      for (const TargetResult& result : *list) {
        if (result.fit && pays(result.verdict)) top_ = std::max(top_, result.fit->greatest.estimate.gain);
      }
    }
  }

  void write_table(const std::string& noun, const std::vector<TargetResult>& results, std::size_t rows) {
    ColumnTable table("lrrrrrrrll",
                      {noun + ", " + std::to_string(point_.speedup) + "% faster", "time", "gain", "95% interval",
                       "throughput", "p50 gain", "p99 gain", "pairs", "verdict", "curve"});
    std::size_t listed = 0;
    std::size_t hidden = 0;
    for (const TargetResult& result : results) {
      if (shown_.contains(&result) || has_parent(result)) continue;
      // Readers will look for a hot target, however low it ranks.
      const bool is_surprise = result.verdict.tone == Tone::kBad || (listed < rows + 2 && is_hot(result, results));
      // A pair or two can show any gain at all.
      const bool is_guess = listed > 0 && !result.confirmed && !result.headline.estimate.interval;
      if ((listed >= rows || is_guess) && !is_surprise) {
        ++hidden;
        continue;
      }
      add_with_parts(table, result, 0, rows);
      ++listed;
    }
    if (listed == 0) return;
    out_ << '\n';
    table.write(out_, style_);
    if (hidden == 0) return;
    const char* const reason = listed < rows ? ", tried too briefly to show" : "";
    out_ << style_.paint("  and " + std::to_string(hidden) + " more" + reason, Ink::kFaint) << '\n';
  }

  void write_plots(std::size_t count) {
    for (const TargetResult& result : point_.lines.empty() ? point_.functions : point_.lines) {
      const bool is_telling = is_proven(result.verdict) || shown_.size() <= 2;
      if (count == 0 || !result.fit || !is_telling || !shown_.contains(&result)) continue;
      --count;
      out_ << "\n  " << style_.paint(printable(short_name(result.target)), Ink::kStrong)
           << style_.paint("  gain: ● measured, · fitted", Ink::kFaint) << '\n';
      for (const std::string& line : plot_curve(result)) out_ << line << '\n';
      write_paragraph(out_, style_, "  ", describe_curve(result, point_.point.kind));
    }
  }

 private:
  [[nodiscard]] bool has_parent(const TargetResult& result) const {
    const auto is_parent = [&](const TargetResult& other) {
      return other.target.name == result.target.refines && other.target.refines.empty();
    };
    return !result.target.refines.empty() &&
           (std::ranges::any_of(point_.lines, is_parent) || std::ranges::any_of(point_.functions, is_parent));
  }

  void add_with_parts(ColumnTable& table, const TargetResult& result, std::size_t depth, std::size_t rows) {
    if (!shown_.insert(&result).second) return;
    add_row(table, result, depth == 0 ? "" : std::string(2 * depth - 1, ' ') + "└ ");
    std::vector<const TargetResult*> parts = refinements_of(result, point_);
    parts.resize(std::min(parts.size(), rows));
    for (const TargetResult* part : parts) add_with_parts(table, *part, depth + 1, rows);
  }

  void add_row(ColumnTable& table, const TargetResult& result, const std::string& indent) {
    const auto& [speedup, estimate] = result.headline;
    const Ink ink = is_proven(result.verdict) ? Ink::kPlain : Ink::kFaint;
    const bool has_throughput = point_.point.kind == PointKind::kThroughput;
    table.add_row({{indent + short_name(result.target, std::max<std::size_t>(style_.width, 92) - kFigureColumns)},
                   {result.share > 0 ? figures::percent(100 * result.share, 0) : "", ink},
                   {(result.headline_is_fitted ? "~" : "") + figures::percent(estimate.gain),
                    ink == Ink::kPlain ? Ink::kStrong : ink},
                   {range_text(estimate.interval), ink},
                   {has_throughput ? figures::signed_percent(experiments::throughput_change(estimate.gain)) : "", ink},
                   {percentile_cell(result.p50, speedup), ink},
                   {percentile_cell(result.p99, speedup), ink},
                   {std::to_string(estimate.pairs), ink},
                   {verdict_label(result), verdict_ink(result.verdict)},
                   {pays(result.verdict) ? sparkline(result, top_) : ""}});
    if (speedup != point_.speedup) table.add_note("measured at a speedup of " + std::to_string(speedup) + "%");
    if (result.phase_share < 0.9 && ink == Ink::kPlain) {
      table.add_note("runs during " + figures::percent(100 * result.phase_share, 0) +
                     " of the program's time; the gain is for the whole");
    }
    std::erase_if(warnings_, [&](const Warning& warning) {
      if (!concerns(warning, result, point_)) return false;
      table.add_note("warning: " + warning.message, Ink::kCaution);
      return true;
    });
  }

  std::ostream& out_;
  const TextStyle& style_;
  const PointResult& point_;
  std::vector<Warning>& warnings_;
  std::set<const TargetResult*> shown_;
  double top_ = 0;
};

}  // namespace

void write_ranking(std::ostream& out, const TextStyle& style, const PointResult& point, const RankingDetail& detail,
                   std::vector<Warning>& warnings) {
  out << style.paint((point.point.kind == PointKind::kLatency ? "Latency of " : "Progress at ") +
                         printable(short_name({.name = point.point.name})),
                     Ink::kStrong)
      << ": " << describe_progress(point) << '\n';
  Ink ink = Ink::kStrong;
  for (const std::string& sentence : advise(point)) {
    write_paragraph(out, style, "  ", sentence, std::exchange(ink, Ink::kPlain));
  }
  std::erase_if(warnings, [&](const Warning& warning) {
    if (!warning.target.empty() || warning.point.empty() || warning.point != point.point.name) return false;
    write_paragraph(out, style, "  warning: ", warning.message, Ink::kCaution);
    return true;
  });
  RankingWriter writer(out, style, point, warnings);
  std::size_t tables = 0;
  std::array lists{std::pair("line", &point.lines), std::pair("function", &point.functions),
                   std::pair("class", &point.classes)};
  // The advice must find its figures on the screen.
  if (const TargetResult* best = best_target(point); best != nullptr && is_process_class(best->target.name))
    std::rotate(lists.begin(), lists.end() - 1, lists.end());
  for (const auto& [noun, results] : lists) {
    if (!results->empty() && tables++ < detail.tables) writer.write_table(noun, *results, detail.rows);
  }
  writer.write_plots(detail.plots);
}

}  // namespace causal::report
