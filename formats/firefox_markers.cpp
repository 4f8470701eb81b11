#include "formats/firefox_markers.h"

#include <boost/json/parse.hpp>

#include "libcausal/profile/process_names.h"

namespace causal::formats::firefox {

boost::json::value marker_schemas() {
  return boost::json::parse(R"([
    {"name": "Wait", "display": ["marker-chart", "marker-table"],
     "chartLabel": "{marker.data.waker}", "tableLabel": "ended by {marker.data.waker}",
     "fields": [{"key": "waker", "label": "Ended by", "format": "unique-string"},
                {"key": "queued", "label": "Then waited for a core", "format": "duration"},
                {"key": "flow", "label": "Wake", "format": "terminating-flow-id"}]},
    {"name": "Wake", "display": ["marker-chart", "marker-table"], "tableLabel": "{marker.data.woken}",
     "fields": [{"key": "woken", "label": "Thread", "format": "unique-string"},
                {"key": "flow", "label": "Wake", "format": "flow-id"}]},
    {"name": "Request", "display": ["marker-chart", "marker-table", "timeline-overview"], "fields": []},
    {"name": "Progress", "display": ["marker-chart", "marker-table"], "tableLabel": "{marker.data.visits} visits",
     "fields": [{"key": "visits", "label": "Visits", "format": "integer"}]},
    {"name": "Experiment", "display": ["marker-chart", "marker-table", "timeline-overview"],
     "chartLabel": "{marker.data.target}", "tableLabel": "{marker.data.target}, {marker.data.speedup} faster",
     "fields": [{"key": "target", "label": "Target", "format": "unique-string"},
                {"key": "speedup", "label": "Speedup", "format": "percentage"}]}])");
}

std::vector<Table> markers_of(const Profile& profile, View view, const std::vector<Track>& tracks,
                              SharedTables& shared) {
  std::vector<Table> tables(tracks.size() + 1, Table{"name", "category", "startTime", "endTime", "phase", "data"});
  const auto add = [&](std::size_t thread, std::string_view name, Category category, Nanoseconds begin,
                       std::optional<Nanoseconds> end, const boost::json::object& data) {
    constexpr int kInstant = 0;
    constexpr int kInterval = 1;
    tables[thread].add({shared.text(name), int{category}, milliseconds(std::max(begin, Nanoseconds{})),
                        end ? boost::json::value(milliseconds(*end)) : boost::json::value(), end ? kInterval : kInstant,
                        data});
  };
  const std::vector<std::string> labels = thread_labels(profile);
  std::size_t flows = 0;
  for (const Wake* wake : arrows_in(profile, view, tracks)) {
    const std::size_t flow = shared.text(std::to_string(++flows));
    const bool is_start = wake->release == Release::kCreator;
    add(wake->waker, is_start ? "starts" : "wakes", kOther, wake->released, {},
        {{"type", "Wake"}, {"woken", shared.text(labels[wake->thread])}, {"flow", flow}});
    add(wake->thread, is_start ? "start" : activity_label(wake->activity), category_of(wake->activity), wake->began,
        wake->ended,
        {{"type", "Wait"},
         {"waker", shared.text(labels[wake->waker])},
         {"queued", milliseconds(wake->ended - wake->released)},
         {"flow", flow}});
  }
  for (const Request& request : profile.requests)
    add(request.begin_thread, profile.points[request.point].name, kOther, request.begin, request.end,
        {{"type", "Request"}});
  for (const Progress& step : profile.progress)
    add(tracks.size(), profile.points[step.point].name, kOther, step.time, {},
        {{"type", "Progress"}, {"visits", step.visits}});
  for (const Pair& pair : profile.pairs) {
    add(tracks.size(), "experiment", kOther, pair.experiment.start, pair.experiment.start + pair.experiment.real_time,
        {{"type", "Experiment"},
         {"target", shared.text(profile.targets[pair.target].name)},
         {"speedup", pair.speedup / 100.0}});
  }
  return tables;
}

}  // namespace causal::formats::firefox
