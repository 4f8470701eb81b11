#include "formats/trace.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "formats/time_line.h"
#include "libcausal/base/error.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/process_names.h"

namespace causal::formats {
namespace {

/// Above every process id, for the tracks that belong to no process.
constexpr int kProfilerProcess = 1 << 23;

std::string trace_string(std::string_view text) {
  return boost::json::serialize(boost::json::value(escape_unsafe(text)));
}

/// Whole, since a reader that rounds fractions can end a slice after its parent. Perfetto drops what lies before zero,
/// as a wait that began in an earlier file does.
std::int64_t trace_time(Nanoseconds time) {
  return std::chrono::round<std::chrono::microseconds>(std::max(time, Nanoseconds())).count();
}

/// Slices of one track must nest, so threads that have no id, or share one, are given another.
std::vector<Thread> tracks_of(const Profile& profile) {
  std::vector<Thread> threads = profile.threads;
  const std::vector<std::string> labels = thread_labels(profile);
  for (ThreadId id = 0; id < threads.size(); ++id) threads[id].name = labels[id];
  std::set<int> taken;
  int spare_id = kProfilerProcess;
  for (Thread& thread : threads) {
    if (thread.tid <= 0 || !taken.insert(thread.tid).second) thread.tid = ++spare_id;
  }
  return threads;
}

class TraceWriter {
 public:
  TraceWriter(const Profile& profile, std::ostream& out) : profile_(profile), out_(out), tracks_(tracks_of(profile)) {}

  void write(View view, bool without_samples) {
    out_ << R"({"displayTimeUnit":"ms","traceEvents":[)";
    const std::vector<Track> tracks = without_samples ? std::vector<Track>() : tracks_in(profile_, view);
    name_processes(tracks);
    for (ThreadId id = 0; id < tracks.size(); ++id) {
      if (!tracks[id].is_shown) continue;
      name_track(tracks_[id]);
      const std::vector<const Sample*>& samples = tracks[id].samples;
      const bool allocates = !samples.empty() && samples.front()->activity == Activity::kAllocation;
      allocates ? write_allocations(tracks_[id], samples) : write_slices(tracks_[id], samples);
    }
    if (!without_samples) write_arrows(arrows_in(profile_, view, tracks));
    write_requests();
    write_progress();
    write_experiments();
    out_ << "\n]}\n";
  }

 private:
  struct Slice {
    std::string_view name;
    bool is_wait = false;
    Nanoseconds begin{};
    Nanoseconds end{};
  };

  /// Leaves the event open for more members.
  std::ostream& event(char phase, std::string_view name, const Thread& thread, Nanoseconds time) {
    return out_ << std::exchange(separator_, ",\n") << R"({"ph":")" << phase << R"(","name":)" << trace_string(name)
                << R"(,"pid":)" << thread.pid << R"(,"tid":)" << thread.tid << R"(,"ts":)" << trace_time(time);
  }

  void write_slice(std::string_view name, std::string_view category, const Thread& thread, Nanoseconds begin,
                   Nanoseconds end) {
    if (trace_time(end) <= trace_time(begin)) return;
    event('X', name, thread, begin) << R"(,"dur":)" << trace_time(end) - trace_time(begin) << R"(,"cat":")" << category
                                    << "\"}";
  }

  void write_name(std::string_view kind, const Thread& thread, std::string_view name) {
    event('M', kind, thread, {}) << R"(,"args":{"name":)" << trace_string(name) << "}}";
  }

  void name_track(const Thread& thread) { write_name("thread_name", thread, thread.name); }

  /// A process that ran several programs is called after the last.
  void name_processes(const std::vector<Track>& tracks) {
    std::map<int, ThreadId> namers;
    for (ThreadId id = 0; id < tracks.size(); ++id) {
      const Thread& thread = profile_.threads[id];
      if (tracks[id].is_shown && (thread.process || thread.pid == tracks_[id].tid)) namers[thread.pid] = id;
    }
    const std::vector<std::string> names = process_names(profile_);
    for (const auto& [pid, id] : namers) write_name("process_name", tracks_[id], names[id]);
  }

  /// An arrow joins two slices. Those made from samples may be missing at that very moment, so each end gets one of
  /// its own, of the least length, which nests anywhere.
  void write_arrows(const std::vector<const Wake*>& wakes) {
    std::set<std::pair<ThreadId, std::int64_t>> marked;
    std::size_t id = 0;
    for (const Wake* wake : wakes) {
      const bool is_start = wake->release == Release::kCreator;
      const auto write_end = [&](char phase, std::string_view mark, ThreadId thread, Nanoseconds time) {
        if (marked.emplace(thread, trace_time(time)).second)
          event('X', mark, tracks_[thread], time) << R"(,"dur":1,"cat":"wake"})";
        event(phase, is_start ? "start" : activity_label(wake->activity), tracks_[thread], time)
            << R"(,"cat":"wake","bp":"e","id":)" << id << '}';
      };
      ++id;
      write_end('s', is_start ? "[starts]" : "[wakes]", wake->waker, wake->released);
      // Viewers sort by time, and must meet the start first.
      write_end('f', is_start ? "[started]" : "[woken]", wake->thread,
                std::max(wake->ended, wake->released + std::chrono::microseconds(2)));
    }
  }

  /// Perfetto nests slices of equal times in the order of the file, so callers come first.
  void write_slices(const Thread& thread, const std::vector<const Sample*>& samples) {
    for (const Slice& slice : slices_of(samples)) {
      write_slice(slice.is_wait ? "[" + std::string(slice.name) + "]" : std::string(slice.name),
                  slice.is_wait ? "wait" : "function", thread, slice.begin, slice.end);
    }
  }

  /// In the order in which they open. Samples in a row that share their outer frames share those frames' slices.
  [[nodiscard]] std::vector<Slice> slices_of(const std::vector<const Sample*>& samples) const {
    std::vector<Slice> slices;
    std::vector<std::size_t> open;
    Nanoseconds cursor{};
    const auto close_down_to = [&](std::size_t depth) {
      for (; open.size() > depth; open.pop_back()) slices[open.back()].end = cursor;
    };
    for (std::size_t index = 0; index < samples.size(); ++index) {
      const Sample& sample = *samples[index];
      const auto [begin, end] = extent_of(profile_, sample, index + 1 < samples.size() ? samples[index + 1] : nullptr);
      if (end <= cursor) continue;
      if (is_gap(cursor, begin, end)) {
        close_down_to(0);
        cursor = begin;
      }
      const std::vector<Slice> wanted = levels_of(sample);
      const auto name_of = [&](std::size_t slice) { return slices[slice].name; };
      auto level = std::ranges::mismatch(open, wanted, {}, name_of, &Slice::name).in2;
      for (close_down_to(level - wanted.begin()); level != wanted.end(); ++level) {
        open.push_back(slices.size());
        slices.push_back({level->name, level->is_wait, cursor});
      }
      cursor = end;
    }
    close_down_to(0);
    return slices;
  }

  [[nodiscard]] std::vector<Slice> levels_of(const Sample& sample) const {
    std::vector<Slice> levels;
    for (const FrameId frame : profile_.stacks.stack(sample.stack))
      levels.push_back({profile_.stacks.frame(frame).function});
    if (is_off_cpu(sample.activity)) levels.push_back({activity_label(sample.activity), true});
    if (levels.empty()) levels.push_back({kUnknownName});
    return levels;
  }

  void write_allocations(const Thread& thread, const std::vector<const Sample*>& samples) {
    for (const Sample* sample : samples) {
      const Stack& stack = profile_.stacks.stack(sample->stack);
      event('i', stack.empty() ? kUnknownName : profile_.stacks.frame(stack.back()).function, thread, sample->time)
          << R"(,"s":"t","cat":"allocation","args":{"bytes":)" << plain_number(std::round(sample->weight)) << "}}";
    }
  }

  void write_requests() {
    std::size_t id = 0;
    for (const Request& request : profile_.requests) {
      const std::string& name = profile_.points[request.point].name;
      const Thread& thread = tracks_[request.begin_thread];
      event('b', name, thread, request.begin) << R"(,"cat":"request","id":)" << ++id << '}';
      event('e', name, thread, request.end) << R"(,"cat":"request","id":)" << id << '}';
    }
  }

  void write_progress() {
    if (!profile_.progress.empty() || !profile_.pairs.empty()) {
      name_track(own_track_);
      write_name("process_name", own_track_, own_track_.name);
    }
    std::vector<Progress> steps = profile_.progress;
    std::ranges::stable_sort(steps, {}, &Progress::time);
    std::map<PointId, std::uint64_t> visits;
    for (const Progress& step : steps) {
      event('C', profile_.points[step.point].name, own_track_, step.time)
          << R"(,"args":{"visits":)" << (visits[step.point] += step.visits) << "}}";
    }
  }

  void write_experiments() {
    for (const Pair& pair : profile_.pairs) {
      write_slice(profile_.targets[pair.target].name + " " + std::to_string(pair.speedup) + "% faster", "experiment",
                  own_track_, pair.experiment.start, pair.experiment.start + pair.experiment.real_time);
    }
  }

  const Profile& profile_;
  std::ostream& out_;
  const std::vector<Thread> tracks_;
  const Thread own_track_{kProfilerProcess, kProfilerProcess, "causal"};
  const char* separator_ = "\n";
};

}  // namespace

void write_trace(const Profile& profile, View view, std::ostream& out) {
  const bool timeless = !has_sample_times(profile);
  if (timeless && profile.pairs.empty() && profile.samples.size() > 1) {
    throw Error(
        "a trace needs the time of each sample, which this profile lacks.\n  Draw it with `causal flame` instead.");
  }
  TraceWriter(profile, out).write(view, timeless && !profile.pairs.empty());
}

}  // namespace causal::formats
