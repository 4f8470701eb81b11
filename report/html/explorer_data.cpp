#include "report/html/explorer_data.h"

#include <algorithm>
#include <cmath>

#include "libcausal/base/text.h"
#include "libcausal/profile/limits.h"
#include "libcausal/profile/process_names.h"
#include "libcausal/profile/view.h"
#include "report/findings/wait_graph.h"
#include "report/html/code_tables.h"
#include "report/html/track_events.h"
#include "report/json/fields.h"

namespace causal::report {
namespace {

// A row takes about 9 bytes of the page, so these keep it under 10 MB however long the run.
constexpr std::size_t kMostEvents = 400'000;
constexpr std::size_t kMostPathEvents = 100'000;
constexpr std::size_t kMostWakes = 100'000;
constexpr std::size_t kMostSlowRequests = 2'000;
constexpr std::int64_t kMostProgressSteps = 10'000;
constexpr std::size_t kLongestCommand = 400;

/// A script counts exactly up to here.
constexpr double kMostSteps = 0x1p50;
constexpr auto kDifferences = PackedTables::Coding::kDifferences;

std::int64_t microseconds(Nanoseconds time) { return std::chrono::round<std::chrono::microseconds>(time).count(); }

/// The time that one sample of an import stands for: the usual gap between two of a thread that runs.
Nanoseconds import_period(const Profile& profile) {
  std::vector<Nanoseconds> latest(profile.threads.size());
  std::vector<Nanoseconds> gaps;
  for (const Sample& sample : profile.samples) {
    const Nanoseconds before = std::exchange(latest[sample.thread], sample.time);
    if (before > Nanoseconds{} && sample.time > before) gaps.push_back(sample.time - before);
  }
  if (gaps.empty()) return {};
  std::ranges::nth_element(gaps, gaps.begin() + std::ssize(gaps) / 2);
  return gaps[gaps.size() / 2];
}

/// What a weight of 1 in the page stands for. An import may count in fractions, or past what a script can.
double weight_step(const Profile& profile) {
  constexpr double kMicrosecond = 1000;
  double total = 0;
  bool is_whole = true;
  for (const Sample& sample : profile.samples) {
    if (in_view(profile, sample, View::kWall)) total += sample.weight;
    is_whole &= sample.weight == std::floor(sample.weight);
  }
  if (profile.origin != Origin::kImport) return std::max(kMicrosecond, total / kMostSteps);
  return is_whole && total < kMostSteps ? 1 : total / kMostSteps;
}

class EventPacker {
 public:
  EventPacker(const Profile& profile, Doings& doings, PackedTables& tables)
      : is_import_(profile.origin == Origin::kImport),
        period_(is_import_ ? import_period(profile) : Nanoseconds{}),
        step_(weight_step(profile)),
        doings_(doings),
        tables_(tables) {
    tables.json()["samplePeriod"] = to_seconds(period_) * 1e6;
    tables.json()["weightStep"] = step_;
  }

  [[nodiscard]] TrackEvent event_of(const Sample& sample, bool is_idle) const {
    const double length =
        sample.activity == Activity::kAllocation ? 0 : std::min<double>(sample.weight, kMaxDuration.count());
    const Nanoseconds end = std::max(sample.time, Nanoseconds{});
    return {.thread = sample.thread,
            .activity = sample.activity,
            .doing = doings_.of(sample.thread, sample.stack, sample.activity, is_idle),
            .cause = sample.cause ? doings_.of(*sample.cause) : 0,
            .cause_thread = sample.cause ? sample.cause->thread : 0,
            .begin = end - std::min(end, is_import_ ? period_ : Nanoseconds(std::llround(length))),
            .end = end,
            .weight = sample.weight,
            .count = static_cast<double>(sample.count)};
  }

  void pack(const char* table, const std::vector<TrackEvent>& events) const {
    using Event = const TrackEvent&;
    const auto weight = [&](Event event) {
      const bool is_bytes = event.activity == Activity::kAllocation && !is_import_;
      return std::llround(is_bytes ? std::min(event.weight, kMostSteps) : event.weight / step_);
    };
    // Most events are as long as their weight, and then cost nothing here.
    const auto length = [&](Event event) {
      const std::int64_t length = microseconds(event.end - event.begin);
      return length == weight(event) ? -1 : length;
    };
    tables_.add_column(
        table, "thread", events, [](Event event) { return event.thread; }, kDifferences);
    tables_.add_column(
        table, "begin", events, [](Event event) { return microseconds(event.begin); }, kDifferences);
    tables_.add_column(table, "length", events, length);
    tables_.add_column(table, "weight", events, weight);
    tables_.add_column(table, "count", events, [](Event event) { return event.count; });
    tables_.add_column(table, "doing", events, [](Event event) { return event.doing; });
    tables_.add_column(table, "cause", events, [](Event event) { return event.cause; });
    tables_.add_column(table, "causeThread", events, [](Event event) { return event.cause_thread; });
  }

 private:
  bool is_import_;
  Nanoseconds period_;
  double step_;
  Doings& doings_;
  PackedTables& tables_;
};

void pack_samples(const Profile& profile, const EventPacker& packer, PackedTables& tables) {
  const std::vector<bool> idle = idle_samples(profile);
  std::vector<TrackEvent> events;
  events.reserve(profile.samples.size());
  for (std::size_t index = 0; index < profile.samples.size(); ++index) {
    if (profile.samples[index].weight > 0) events.push_back(packer.event_of(profile.samples[index], idle[index]));
  }
  sort_by_track(events);
  if (profile.origin != Origin::kImport && profile.narrowing == Narrowing::kNone) place_untimed(events);
  tables.json()["grain"] = microseconds(coarsen(events, kMostEvents));
  packer.pack("events", events);
}

void pack_path(const Profile& profile, const EventPacker& packer) {
  std::vector<TrackEvent> events;
  for (const Sample& sample : profile.critical) {
    if (sample.weight > 0) events.push_back(packer.event_of(sample, false));
  }
  sort_by_track(events);
  coarsen(events, kMostPathEvents);
  packer.pack("path", events);
}

/// Leaves the first `most` by `rank`, in no order.
template <class Row>
void keep_first(std::vector<Row>& rows, std::size_t most, const auto& rank) {
  if (rows.size() <= most) return;
  std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(most), {}, rank);
  rows.resize(most);
}

void pack_wakes(const Profile& profile, Doings& doings, PackedTables& tables) {
  using Row = const Wake&;
  std::vector<Wake> wakes = profile.wakes;
  std::erase_if(wakes, [](Row wake) {
    return wake.release == Release::kExit || (wake.release == Release::kCreator && wake.waker_tid == 0);
  });
  keep_first(wakes, kMostWakes,
             [](Row wake) { return std::pair(wake.release != Release::kCreator, wake.began - wake.ended); });
  std::ranges::sort(wakes, {}, [](Row wake) { return std::pair(wake.thread, wake.began); });
  tables.add_column(
      "wakes", "thread", wakes, [](Row wake) { return wake.thread; }, kDifferences);
  tables.add_column(
      "wakes", "begin", wakes, [](Row wake) { return microseconds(wake.began); }, kDifferences);
  tables.add_column("wakes", "blocked", wakes, [](Row wake) { return microseconds(wake.released - wake.began); });
  tables.add_column("wakes", "queued", wakes, [](Row wake) { return microseconds(wake.ended - wake.released); });
  tables.add_column("wakes", "release", wakes, [](Row wake) { return wake.release; });
  tables.add_column("wakes", "waker", wakes, [](Row wake) { return wake.waker; });
  tables.add_column("wakes", "doing", wakes,
                    [&](Row wake) { return doings.of(wake.thread, wake.stack, wake.activity); });
}

/// The slowest hundredth of each point's requests, as `--slower-than p99` has them.
void pack_slow_requests(const Profile& profile, PackedTables& tables) {
  using Row = const Request&;
  std::vector<std::vector<Request>> by_point(profile.points.size());
  for (Row request : profile.requests) by_point[request.point].push_back(request);
  std::vector<Request> slow;
  for (std::vector<Request>& requests : by_point) {
    const std::size_t wanted =
        profile.narrowing == Narrowing::kSlowRequests ? requests.size() : (requests.size() + 99) / 100;
    keep_first(requests, std::min(wanted, kMostSlowRequests), [](Row request) { return request.begin - request.end; });
    slow.insert(slow.end(), requests.begin(), requests.end());
  }
  std::ranges::sort(slow, {}, &Request::begin);
  tables.add_column("requests", "point", slow, [](Row request) { return request.point; });
  tables.add_column(
      "requests", "begin", slow, [](Row request) { return microseconds(request.begin); }, kDifferences);
  tables.add_column(
      "requests", "end", slow, [](Row request) { return microseconds(request.end); }, kDifferences);
  tables.add_column("requests", "beginThread", slow, [](Row request) { return request.begin_thread; });
  tables.add_column("requests", "endThread", slow, [](Row request) { return request.end_thread; });
}

/// Counters are read some ten times a second. Where every visit is a stored request, that tells the very moment.
std::vector<Progress> finest_progress(const Profile& profile) {
  std::vector<std::uint64_t> untimed(profile.points.size());
  for (const Progress& progress : profile.progress) untimed[progress.point] += progress.visits;
  for (const Request& request : profile.requests) --untimed[request.point];
  std::vector<Progress> finest = profile.progress;
  std::erase_if(finest, [&](const Progress& progress) { return progress.visits == 0 || untimed[progress.point] == 0; });
  for (const Request& request : profile.requests) {
    if (untimed[request.point] == 0) finest.push_back({request.point, request.end, 1});
  }
  return finest;
}

void pack_progress(const Profile& profile, PackedTables& tables) {
  const Nanoseconds step = profile.elapsed / kMostProgressSteps + Nanoseconds(1);
  std::map<std::pair<PointId, std::int64_t>, Progress> steps;
  for (const Progress& progress : finest_progress(profile)) {
    Progress& sum = steps[{progress.point, progress.time / step}];
    sum = {progress.point, std::max(sum.time, progress.time), sum.visits + progress.visits};
  }
  tables.add_column("progress", "point", steps, [](const auto& row) { return row.second.point; });
  tables.add_column(
      "progress", "end", steps, [](const auto& row) { return microseconds(row.second.time); }, kDifferences);
  tables.add_column("progress", "visits", steps, [](const auto& row) { return row.second.visits; });
  boost::json::array names;
  for (const Point& point : profile.points) names.emplace_back(json_text(point.name));
  tables.json()["pointNames"] = std::move(names);
}

boost::json::array threads_json(const Profile& profile) {
  const std::vector<std::string> labels = thread_labels(profile);
  const std::vector<std::string> groups = thread_groups(profile);
  const std::vector<std::string> processes = process_names(profile);
  boost::json::array threads;
  for (ThreadId id = 0; id < profile.threads.size(); ++id) {
    const Thread& thread = profile.threads[id];
    threads.emplace_back(
        boost::json::object{{"name", json_text(thread.name)},
                            {"label", json_text(labels[id])},
                            {"root", json_text(groups[id])},
                            {"process", json_text(processes[id])},
                            {"command", json_text(abridged(command_line(profile, id), kLongestCommand))},
                            {"pid", thread.pid},
                            {"tid", thread.tid}});
  }
  return threads;
}

boost::json::array activities_json() {
  boost::json::array labels;
  for (int activity = 0; activity <= static_cast<int>(kLastActivity); ++activity)
    labels.emplace_back(activity_label(static_cast<Activity>(activity)));
  return labels;
}

}  // namespace

void pack_explorer_data(const Profile& profile, PackedTables& tables) {
  boost::json::object& json = tables.json();
  json["origin"] = profile.origin == Origin::kRun ? "run" : profile.origin == Origin::kRecord ? "record" : "import";
  json["importUnit"] = json_text(profile.import_unit);
  json["isFiltered"] = profile.narrowing != Narrowing::kNone;
  json["hasTimes"] = has_sample_times(profile);
  json["elapsed"] = microseconds(profile.elapsed);
  json["activities"] = activities_json();
  json["threads"] = threads_json(profile);
  Doings doings(profile);
  const EventPacker packer(profile, doings, tables);
  pack_samples(profile, packer, tables);
  pack_path(profile, packer);
  pack_wakes(profile, doings, tables);
  pack_slow_requests(profile, tables);
  pack_progress(profile, tables);
  doings.pack(tables);
}

}  // namespace causal::report
