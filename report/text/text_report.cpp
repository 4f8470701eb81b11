#include "report/text/text_report.h"

#include <algorithm>
#include <sstream>

#include "libcausal/base/text.h"
#include "report/findings/advice.h"
#include "report/text/ranking_text.h"
#include "report/text/time_text.h"

namespace causal::report {
namespace {

constexpr std::size_t kSummaryRows = 5;
/// Of a screen of 24, less the heading and the last words.
constexpr std::ptrdiff_t kSummaryLines = 20;
constexpr RankingDetail kSummaryDetails[] = {{.rows = kSummaryRows},
                                             {.rows = 3},
                                             {.rows = kSummaryRows, .tables = 1},
                                             {.rows = 3, .tables = 1},
                                             {.rows = 1, .tables = 1}};
constexpr std::size_t kReportPlots = 3;

void write_heading(std::ostream& out, const Profile& profile, const TextStyle& style) {
  out << style.paint(printable(profile_title(profile)), Ink::kStrong);
  const std::string facts = describe_profile(profile);
  out << style.paint(facts.empty() ? "" : " · " + facts, Ink::kFaint) << '\n';
}

void write_warnings(std::ostream& out, const std::vector<Warning>& warnings, const TextStyle& style) {
  if (!warnings.empty()) out << '\n';
  for (const Warning& warning : warnings) {
    write_paragraph(out, style, "warning: ", with_its_target(warning), Ink::kCaution);
  }
}

void write_findings(std::ostream& out, const Analysis& analysis, const TextStyle& style, const RankingDetail& detail) {
  std::vector<Warning> warnings = analysis.warnings;
  for (const PointResult& point : analysis.points) {
    out << '\n';
    write_ranking(out, style, point, detail, warnings);
  }
  write_warnings(out, warnings, style);
}

void write_reason(std::ostream& out, const std::string& reason, const TextStyle& style) {
  if (reason.empty()) return;
  out << '\n';
  write_paragraph(out, style, "", reason);
}

void write_legend(std::ostream& out, const TextStyle& style) {
  out << '\n';
  write_paragraph(out, style, "",
                  "gain: how much the time per visit, or the latency, would fall (~ if read from the fitted curve). "
                  "time: the target's share of the run, summed over threads. screened: tried briefly and set aside, "
                  "so its figures are rough.",
                  Ink::kFaint);
}

bool has_time(const Profile& profile) { return !profile.samples.empty() || !profile.usage.empty(); }

}  // namespace

void write_report(std::ostream& out, const Profile& profile, const TextStyle& style, std::size_t rows) {
  Analysis analysis = experiments::analyse(profile);
  const std::string reason = why_no_ranking(profile, analysis);
  const TimeSummary time = summarize_time(profile, rows);
  const bool ranking_comes_first = profile.origin == Origin::kRun || !profile.pairs.empty();
  write_heading(out, profile, style);
  if (ranking_comes_first) {
    write_findings(out, analysis, style, {rows, kReportPlots});
    write_reason(out, reason, style);
    if (!profile.pairs.empty()) write_legend(out, style);
    analysis = {};
  }
  if (has_time(profile)) {
    if (!profile.usage.empty()) out << '\n';
    write_time_overview(out, time, style);
    for (const std::string& message : time.warnings) analysis.warnings.push_back({message});
  }
  write_findings(out, analysis, style, {});
  if (has_time(profile)) write_time_details(out, time, style);
  if (!ranking_comes_first) write_reason(out, reason, style);
}

void write_summary(std::ostream& out, const Profile& profile, const TextStyle& style) {
  Analysis analysis = experiments::analyse(profile);
  const std::string reason = profile.origin == Origin::kRun ? why_no_ranking(profile, analysis) : "";
  write_heading(out, profile, style);
  if (profile.pairs.empty() && has_time(profile)) {
    const TimeSummary time = summarize_time(profile, kSummaryRows);
    out << '\n';
    write_time_overview(out, time, style);
    for (const std::string& message : time.warnings) analysis.warnings.push_back({message});
  }
  // The answer comes first, and must not scroll away. Only the tables can give way.
  std::ostringstream findings;
  for (const RankingDetail& detail : kSummaryDetails) {
    findings.str("");
    write_findings(findings, analysis, style, detail);
    if (std::ranges::count(findings.view(), '\n') <= kSummaryLines) break;
  }
  out << findings.view();
  write_reason(out, reason, style);
}

}  // namespace causal::report
