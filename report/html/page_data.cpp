#include "report/html/page_data.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <utility>

#include "libcausal/profile/view.h"
#include "report/findings/advice.h"
#include "report/json/results.h"

namespace causal::report {
namespace {

using SourceFiles = std::map<std::string, FileCosts>;

constexpr std::size_t kPageFiles = 12;
constexpr std::size_t kPageNameWidth = 24;
constexpr std::size_t kPageThreads = 64;
constexpr std::size_t kPageLineLength = 400;
// Lines with less of the time are shown only as context.
constexpr double kNotableShare = 0.002;

struct SourceTotals {
  double cpu = 0;
  double wait = 0;
};

SourceTotals sample_totals(const Profile& profile) {
  SourceTotals totals;
  for (const Sample& sample : profile.samples) {
    if (in_view(profile, sample, View::kCpu)) {
      totals.cpu += sample.weight;
    } else if (is_off_cpu(sample.activity)) {
      totals.wait += sample.weight;
    }
  }
  return totals;
}

double part_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// A target that the planner chose is a line's own time, and one that the user named includes its callees.
std::optional<double> cpu_share(const TargetResult& result, const Profile& profile, const SourceFiles& files,
                                const SourceTotals& totals) {
  const auto file = files.find(result.target.file);
  if (totals.cpu <= 0 || !result.target.refines.empty() || file == files.end()) return std::nullopt;
  const auto line = file->second.find(result.target.line);
  if (line == file->second.end()) return std::nullopt;
  const LineCost& cost = line->second;
  const double in_target = result.share * static_cast<double>(profile.elapsed.count());
  const bool is_own = std::abs(cost.own_cpu + cost.own_wait - in_target) <= std::abs(cost.cpu + cost.wait - in_target);
  return (is_own ? cost.own_cpu : cost.cpu) / totals.cpu;
}

/// Adds to the JSON report the wording that the page shares with the terminal.
void add_wording(boost::json::object& json, const PointResult& point) {
  json["progress"] = describe_progress(point);
  json["cost"] = json_text(cost_name(point.point));
  for (const auto& [key, results] :
       {std::pair("targets", &point.lines), {"functions", &point.functions}, {"classes", &point.classes}}) {
    for (std::size_t index = 0; index < results->size(); ++index) {
      const TargetResult& result = (*results)[index];
      boost::json::object& target = json[key].at(index).as_object();
      target["label"] = json_text(short_name(result.target, kPageNameWidth));
      constexpr std::array kTones{"good", "bad", "caution", "settled", "open"};
      target["tone"] = kTones.at(static_cast<std::size_t>(result.verdict.tone));
      target["verdict_label"] = verdict_label(result);
      target["description"] = describe_curve(result, point.point.kind);
    }
  }
}

boost::json::array excerpt_json(const Profile& profile, const FileCosts& costs, const std::set<int>& notable,
                                const std::vector<std::string>& source, const SourceTotals& totals) {
  boost::json::array lines;
  for (const int number : with_context(notable, source.size())) {
    const LineCost cost = costs.contains(number) ? costs.at(number) : LineCost{};
    const std::string text = std::cmp_greater(number, source.size()) ? "" : source[number - 1];
    lines.emplace_back(boost::json::object{{"line", number},
                                           {"text", json_text(expand_tabs(text.substr(0, kPageLineLength)))},
                                           {"cpu", describe_weight(profile, cost.cpu)},
                                           {"wait", describe_weight(profile, cost.wait)},
                                           {"cpu_share", part_of(cost.cpu, totals.cpu)},
                                           {"wait_share", part_of(cost.wait, totals.wait)}});
  }
  return lines;
}

/// The files with the best targets first, then the costliest.
std::vector<std::string> files_by_interest(const SourceFiles& files, const Analysis& analysis) {
  std::map<std::string, std::pair<double, double>> interest;
  for (const auto& [file, lines] : files) {
    for (const auto& [number, cost] : lines) {
      if (cost.in_scope) interest[file].second += cost.own_cpu + cost.own_wait;
    }
  }
  for (const PointResult& point : analysis.points) {
    for (const TargetResult& result : point.lines) {
      if (!interest.contains(result.target.file)) continue;
      double& best = interest[result.target.file].first;
      best = std::max(best, result.score);
    }
  }
  std::vector<std::string> names;
  names.reserve(interest.size());
  for (const auto& [file, weight] : interest) names.push_back(file);
  std::ranges::stable_sort(names, std::greater{}, [&](const std::string& file) { return interest[file]; });
  names.resize(std::min(names.size(), kPageFiles));
  return names;
}

boost::json::array sources_json(const Profile& profile, const Analysis& analysis, const SourceFiles& files,
                                const SourceReader& read) {
  const SourceTotals totals = sample_totals(profile);
  boost::json::array sources;
  for (const std::string& file : files_by_interest(files, analysis)) {
    std::set<int> notable;
    for (const auto& [number, cost] : files.at(file)) {
      const auto was_tried = [&, line = number](const PointResult& point) { return result_at(point, file, line); };
      if (part_of(cost.cpu + cost.wait, totals.cpu + totals.wait) >= kNotableShare ||
          std::ranges::any_of(analysis.points, was_tried)) {
        notable.insert(number);
      }
    }
    const std::vector<std::string> source = notable.empty() ? std::vector<std::string>{} : read(file);
    if (notable.empty() || (source.empty() && profile.samples.empty())) continue;
    sources.emplace_back(
        boost::json::object{{"file", json_text(file)},
                            {"found", !source.empty()},
                            {"lines", excerpt_json(profile, files.at(file), notable, source, totals)}});
  }
  return sources;
}

}  // namespace

std::string page_data(const Profile& profile, const Analysis& analysis, const TimeSummary& time,
                      const SourceReader& read) {
  const SourceFiles files = source_costs(profile);
  const SourceTotals totals = sample_totals(profile);
  TimeSummary shown = time;
  shown.threads.resize(std::min(shown.threads.size(), kPageThreads));
  Fields fields;
  describe_findings(fields, profile, analysis, shown);
  fields.put("thread_count", time.threads.size());
  fields.put("has_all_waits", time.waits.is_whole);
  fields.put("cpu_label", profile.origin == Origin::kImport ? profile.import_unit : "CPU");
  boost::json::object data = fields.take_json();
  data["sources"] = sources_json(profile, analysis, files, read);
  boost::json::array& points = data["points"].as_array();
  for (std::size_t index = 0; index < points.size(); ++index) {
    const PointResult& point = analysis.points[index];
    add_wording(points[index].as_object(), point);
    for (std::size_t line = 0; line < point.lines.size(); ++line) {
      const std::optional<double> share = cpu_share(point.lines[line], profile, files, totals);
      if (share) points[index].at("targets").at(line).as_object()["cpu_share"] = *share;
    }
  }
  return boost::replace_all_copy(boost::json::serialize(data), "<", "\\u003c");
}

}  // namespace causal::report
