#include "report/html/page_data.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "libcausal/profile/view.h"
#include "report/findings/advice.h"
#include "report/json/results.h"

namespace causal::report {
namespace {

using SourceFiles = std::map<std::string, FileCosts>;

constexpr std::size_t kPageSourceLines = 40'000;
constexpr std::size_t kPageNameWidth = 24;
constexpr std::size_t kPageLineLength = 400;

double cpu_total(const Profile& profile) {
  double total = 0;
  for (const Sample& sample : profile.samples) total += in_view(profile, sample, View::kCpu) ? sample.weight : 0;
  return total;
}

/// A target that the planner chose is a line's own time, and one that the user named includes its callees.
std::optional<double> cpu_share(const TargetResult& result, const Profile& profile, const SourceFiles& files,
                                double total) {
  const auto file = files.find(result.target.file);
  if (total <= 0 || !result.target.refines.empty() || file == files.end()) return std::nullopt;
  const auto line = file->second.find(result.target.line);
  if (line == file->second.end()) return std::nullopt;
  const LineCost& cost = line->second;
  const double in_target = result.share * static_cast<double>(profile.elapsed.count());
  const bool is_own = std::abs(cost.own_cpu + cost.own_wait - in_target) <= std::abs(cost.cpu + cost.wait - in_target);
  return (is_own ? cost.own_cpu : cost.cpu) / total;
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
  return names;
}

/// The text of every line that was sampled or tried, and of those around it. The page works out their costs.
boost::json::array sources_json(const Analysis& analysis, const SourceFiles& files, const SourceReader& read) {
  boost::json::array sources;
  std::size_t total = 0;
  for (const std::string& file : files_by_interest(files, analysis)) {
    if (total >= kPageSourceLines) break;
    const std::vector<std::string> source = read(file);
    std::set<int> seen;
    for (const auto& [number, cost] : files.at(file)) seen.insert(number);
    boost::json::array lines;
    for (const int number : with_context(seen, source.size())) {
      if (std::cmp_greater(number, source.size())) break;
      lines.emplace_back(
          boost::json::array{number, json_text(expand_tabs(source[number - 1].substr(0, kPageLineLength)))});
    }
    total += lines.size();
    sources.emplace_back(boost::json::object{{"file", json_text(file)}, {"lines", std::move(lines)}});
  }
  return sources;
}

}  // namespace

boost::json::object page_data(const Profile& profile, const Analysis& analysis, const TimeSummary& time,
                              const SourceReader& read) {
  const SourceFiles files = source_costs(profile);
  const double total = cpu_total(profile);
  Fields fields;
  describe_findings(fields, profile, analysis, time);
  boost::json::object data = fields.take_json();
  data["sources"] = sources_json(analysis, files, read);
  boost::json::array& points = data["points"].as_array();
  for (std::size_t index = 0; index < points.size(); ++index) {
    const PointResult& point = analysis.points[index];
    add_wording(points[index].as_object(), point);
    for (std::size_t line = 0; line < point.lines.size(); ++line) {
      const std::optional<double> share = cpu_share(point.lines[line], profile, files, total);
      if (share) points[index].at("targets").at(line).as_object()["cpu_share"] = *share;
    }
  }
  return data;
}

}  // namespace causal::report
