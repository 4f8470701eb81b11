#include "formats/trace.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"

namespace causal::formats {
namespace {

/// An imported sample whose weight is not a time lasts until its thread's next, but no longer than this.
constexpr Nanoseconds kLongestImportedSample = std::chrono::milliseconds(10);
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
std::vector<Thread> tracks_of(std::vector<Thread> threads) {
  std::set<int> taken;
  int spare_id = kProfilerProcess;
  for (Thread& thread : threads) {
    if (thread.tid <= 0 || !taken.insert(thread.tid).second) thread.tid = ++spare_id;
  }
  return threads;
}

class TraceWriter {
 public:
  TraceWriter(const Profile& profile, std::ostream& out)
      : profile_(profile), out_(out), tracks_(tracks_of(profile.threads)) {}

  void write(View view, bool without_samples) {
    out_ << R"({"displayTimeUnit":"ms","traceEvents":[)";
    std::vector<std::vector<const Sample*>> by_thread(profile_.threads.size());
    for (const Sample& sample : profile_.samples) {
      if (!without_samples && in_view(profile_, sample, view)) by_thread[sample.thread].push_back(&sample);
    }
    for (ThreadId id = 0; id < by_thread.size(); ++id) {
      if (by_thread[id].empty()) continue;
      std::ranges::stable_sort(by_thread[id], {}, &Sample::time);
      const Thread& thread = tracks_[id];
      name_track(thread);
      by_thread[id][0]->activity == Activity::kAllocation ? write_allocations(thread, by_thread[id])
                                                          : write_slices(thread, by_thread[id]);
    }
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

  void name_track(const Thread& thread) {
    event('M', "thread_name", thread, {}) << R"(,"args":{"name":)" << trace_string(thread.name) << "}}";
    if (thread.pid == thread.tid)
      event('M', "process_name", thread, {}) << R"(,"args":{"name":)" << trace_string(thread.name) << "}}";
  }

  /// The time that a sample stands for, which does not overlap its thread's earlier samples.
  [[nodiscard]] std::pair<Nanoseconds, Nanoseconds> extent(const Sample& sample, const Sample* next) const {
    const Nanoseconds weight(std::llround(std::min(sample.weight, 1e18)));
    if (profile_.origin != Origin::kImport) return {sample.time - weight, sample.time};
    const Nanoseconds length = profile_.import_unit == "nanoseconds" ? weight : kLongestImportedSample;
    return {sample.time, next == nullptr ? sample.time + length : std::min(sample.time + length, next->time)};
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
      const auto [begin, end] = extent(sample, index + 1 < samples.size() ? samples[index + 1] : nullptr);
      if (end <= cursor) continue;
      // A gap that is short beside the sample is jitter.
      if (begin - cursor > std::min((end - begin) / 2, kLongestImportedSample)) {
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
    if (!profile_.progress.empty() || !profile_.pairs.empty()) name_track(own_track_);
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
