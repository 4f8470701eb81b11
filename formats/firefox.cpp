#include "formats/firefox.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/serialize.hpp>
#include <set>

#include "formats/firefox_markers.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/process_names.h"

namespace causal::formats {
namespace firefox {
namespace {

// The viewer upgrades older files. This is the first version in which threads share their tables.
constexpr int kFormatVersion = 60;
constexpr int kGeckoVersion = 33;
/// The viewer gives all of a sample's weight to the moment of its start, so a long wait is cut into pieces.
constexpr int kPiecesOfWholeRun = 500;

/// A sample, or a piece of one.
struct Row {
  Nanoseconds begin{};
  Nanoseconds end{};
  double weight = 0;
  std::size_t stack = 0;
};

/// Process and thread ids must be unique, but one process can run several programs, and one thread have several names.
class UniqueIds {
 public:
  std::string of(int id, std::size_t holder) {
    std::map<std::size_t, std::size_t>& holders = holders_[id];
    const std::size_t turn = holders.try_emplace(holder, holders.size()).first->second;
    return std::to_string(id) + (turn == 0 ? "" : "." + std::to_string(turn));
  }

 private:
  std::map<int, std::map<std::size_t, std::size_t>> holders_;
};

class Writer {
 public:
  Writer(const Profile& profile, View view) : profile_(profile), view_(view) {}

  boost::json::object document() {
    const std::vector<Track> tracks = tracks_in(profile_, view_);
    std::vector<Table> markers = markers_of(profile_, view_, tracks, shared_);
    boost::json::array threads;
    for (ThreadId id = 0; id < tracks.size(); ++id) {
      if (tracks[id].is_shown || markers[id].size() > 0) threads.push_back(program_thread(id, tracks[id], markers[id]));
    }
    // The viewer refuses a profile with no thread.
    if (markers.back().size() > 0 || threads.empty()) threads.push_back(thread("causal", "causal", {}, markers.back()));
    boost::json::object root;
    root["meta"] = meta();
    root["libs"] = shared_.take_libraries();
    root["shared"] = shared_.take_shared();
    root["threads"] = std::move(threads);
    return root;
  }

 private:
  [[nodiscard]] std::string_view weight_type() const {
    if (profile_.origin != Origin::kImport) return view_ == View::kAlloc ? "bytes" : "tracing-ms";
    return profile_.import_unit == "nanoseconds" ? "tracing-ms" : profile_.import_unit == "bytes" ? "bytes" : "samples";
  }

  std::vector<Row> rows_of(const std::vector<const Sample*>& samples) {
    constexpr Nanoseconds kStep = std::chrono::milliseconds(1);
    const Nanoseconds longest = std::max(profile_.elapsed / kPiecesOfWholeRun, 10 * kStep);
    std::vector<Row> rows;
    for (std::size_t index = 0; index < samples.size(); ++index) {
      const Sample& sample = *samples[index];
      const double weight = weight_type() == "tracing-ms" ? sample.weight * 1e-6 : sample.weight;
      const std::size_t stack = shared_.stack_of(sample);
      if (!has_times_ || sample.activity == Activity::kAllocation) {
        const Nanoseconds begin = has_times_ ? sample.time : std::ssize(rows) * kStep;
        rows.push_back({begin, begin + kStep, weight, stack});
        continue;
      }
      auto [begin, end] = extent_of(profile_, sample, index + 1 < samples.size() ? samples[index + 1] : nullptr);
      begin = std::max(begin, Nanoseconds{});
      const std::int64_t pieces = std::clamp<std::int64_t>((end - begin) / longest, 1, kPiecesOfWholeRun);
      const Nanoseconds length = (end - begin) / pieces;
      for (std::int64_t piece = 0; piece < pieces; ++piece, begin += length)
        rows.push_back({begin, begin + length, weight / static_cast<double>(pieces), stack});
    }
    std::ranges::stable_sort(rows, {}, &Row::begin);
    return rows;
  }

  /// A sample lasts until the next, so one with no stack marks where the thread has nothing to show.
  boost::json::object samples_of(const std::vector<Row>& rows) {
    Table table{"time", "stack", "weight"};
    Nanoseconds cursor = rows.empty() ? Nanoseconds{} : rows.front().begin;
    for (const Row& row : rows) {
      if (is_gap(cursor, row.begin, row.end)) table.add({milliseconds(cursor), nullptr, 0});
      table.add({milliseconds(row.begin), row.stack, row.weight});
      cursor = std::max(cursor, row.end);
    }
    if (!rows.empty()) table.add({milliseconds(cursor), nullptr, 0});
    end_ = std::max(end_, cursor);
    boost::json::object samples = table.take();
    samples["weightType"] = weight_type();
    return samples;
  }

  boost::json::object thread(const std::string& name, const std::string& process, const std::vector<Row>& rows,
                             Table& markers) {
    boost::json::object entry{{"name", escape_unsafe(name)},
                              {"processName", escape_unsafe(process)},
                              {"pid", "0"},
                              {"tid", name},
                              {"isMainThread", false},
                              {"processType", "default"},
                              {"processStartupTime", 0},
                              {"processShutdownTime", nullptr},
                              {"registerTime", 0},
                              {"unregisterTime", nullptr},
                              {"pausedRanges", boost::json::array()}};
    entry["samples"] = samples_of(rows);
    entry["markers"] = markers.take();
    return entry;
  }

  boost::json::object program_thread(ThreadId id, const Track& track, Table& markers) {
    const Thread& own = profile_.threads[id];
    boost::json::object entry =
        thread(labels_[id].empty() ? "all threads" : labels_[id], processes_[id], rows_of(track.samples), markers);
    const std::string pid = pids_.of(own.pid, own.process.value_or(0));
    entry["pid"] = pid;
    entry["tid"] = tids_.of(own.tid, id);
    entry["isMainThread"] = own.pid == own.tid && with_main_thread_.insert(pid).second;
    return entry;
  }

  [[nodiscard]] boost::json::object meta() const {
    const std::string command = escape_unsafe(boost::join(profile_.command, " "));
    boost::json::array warnings;
    for (const Warning& warning : profile_.warnings)
      warnings.push_back({{"label", "Warning"}, {"format", "string"}, {"value", printable_lines(warning.message)}});
    boost::json::object meta{{"version", kGeckoVersion},
                             {"preprocessedProfileVersion", kFormatVersion},
                             {"product", command.empty() ? "causal" : abridged(command, 80)},
                             {"arguments", command},
                             {"importedFrom", "causal"},
                             {"interval", 1},
                             {"processType", 0},
                             {"stackwalk", 1},
                             {"startTime", milliseconds(profile_.started.time_since_epoch())},
                             {"profilingStartTime", 0},
                             {"profilingEndTime", milliseconds(end_)},
                             {"symbolicated", true},
                             {"symbolicationNotSupported", true},
                             {"usesOnlyOneStackType", true},
                             {"sourceCodeIsNotOnSearchfox", true},
                             {"keepProfileThreadOrder", true},
                             {"categories", categories()},
                             {"markerSchema", marker_schemas()}};
    if (!warnings.empty()) meta["extra"].emplace_array().push_back({{"label", "causal"}, {"entries", warnings}});
    return meta;
  }

  const Profile& profile_;
  const View view_;
  const bool has_times_ = has_sample_times(profile_);
  const std::vector<std::string> labels_ = thread_labels(profile_);
  const std::vector<std::string> processes_ = process_names(profile_);
  SharedTables shared_{profile_.stacks};
  UniqueIds pids_;
  UniqueIds tids_;
  std::set<std::string> with_main_thread_;
  Nanoseconds end_ = std::max<Nanoseconds>(profile_.elapsed, std::chrono::milliseconds(1));
};

}  // namespace
}  // namespace firefox

void write_firefox(const Profile& profile, View view, std::ostream& out) {
  out << firefox::Writer(profile, view).document() << '\n';
}

}  // namespace causal::formats
