#include <algorithm>
#include <array>
#include <cmath>

#include "formats/coz.h"
#include "formats/coz_pairing.h"
#include "formats/coz_record.h"
#include "formats/sample_collector.h"
#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"

namespace causal::formats {
namespace {

constexpr std::array<std::string_view, 8> kCozRecordTypes = {
    "startup", "experiment", "throughput-point", "progress-point", "latency-point", "runtime", "samples", "shutdown"};
constexpr Nanoseconds kCozSamplePeriod = std::chrono::milliseconds(1);
/// Coz takes its delays off an unsigned duration, which wraps when they come to more.
constexpr double kLongestExperiment = 1e15;
constexpr double kLargestCozCount = 1e15;

double coz_count(const CozRecord& record, const std::string& key) {
  const double count = record.number(key);
  if (count < 0 || count > kLargestCozCount) throw Error("its " + key + " is out of range");
  return count;
}

Nanoseconds bounded_time(double nanoseconds) {
  return Nanoseconds(std::llround(std::clamp(nanoseconds, 0.0, kLongestExperiment)));
}

Target line_target(const std::string& name) {
  const std::size_t colon = name.rfind(':');
  const auto line = parse_number<int>(std::string_view(name).substr(colon + 1));
  if (colon == std::string::npos || !line) return {.kind = TargetKind::kFunction, .name = name, .function = name};
  return {.name = name, .file = name.substr(0, colon), .line = *line};
}

class CozReader {
 public:
  explicit CozReader(Input& input) : input_(input) {}

  Profile read() {
    while (const auto line = input_.next_line()) {
      const std::string_view text = trim(*line);
      if (text.empty() || text.starts_with('#')) continue;
      try {
        read_record(CozRecord(text));
      } catch (const Error& error) {
        input_.skip_line(error.what());
        // The points that follow would otherwise be counted for the experiment before.
        if (text.find("-point") == std::string_view::npos) state_ = State::kDiscarding;
      }
    }
    end_run();
    profile_.import_unit = "samples";
    profile_.threads.emplace_back();
    profile_.samples = samples_.take();
    make_pairs();
    return std::move(profile_);
  }

 private:
  enum class State { kOutside, kInExperiment, kDiscarding };

  void read_record(const CozRecord& record) {
    const std::string& type = record.type();
    if (std::ranges::find(kCozRecordTypes, type) == kCozRecordTypes.end())
      throw Error(excerpt(type) + " is no record of Coz's");
    if (type.ends_with("-point")) return read_point(record);
    state_ = State::kOutside;
    if (type == "experiment") read_experiment(record);
    if (type == "samples") run_samples_[record.text("location")] = coz_count(record, "count");
    if (type == "startup") {
      end_run();
      const auto time = parse_number<std::int64_t>(record.text("time")).value_or(0);
      if (experiments_.empty() && time > 0 && time < Nanoseconds::max().count() / 2) {
        profile_.started = decltype(profile_.started)(Nanoseconds(time));
      }
    }
  }

  void read_experiment(const CozRecord& record) {
    const double speedup = record.number("speedup");
    const double duration = record.number("duration");
    const double samples = record.has("selected_samples") ? coz_count(record, "selected_samples") : 0;
    const std::string& name = record.text("selected");
    if (speedup < 0 || speedup > 1) throw Error("its speedup is not between 0 and 1");
    ++experiments_read_;
    if (duration <= 0 || duration > kLongestExperiment) {
      ++wrapped_;
      state_ = State::kDiscarding;
      return;
    }
    const auto [target, is_new] = targets_.try_emplace(name, profile_.targets.size());
    if (is_new) profile_.targets.push_back(line_target(name));
    Window window{.start = profile_.elapsed, .in_target = bounded_time(samples * kCozSamplePeriod.count())};
    window.delay = bounded_time(speedup * static_cast<double>(window.in_target.count()));
    window.real_time = bounded_time(duration) + window.delay;
    // Past the limit on durations, where the validity check refuses it, this stops growing.
    profile_.elapsed = std::min(profile_.elapsed + window.real_time, Nanoseconds::max() / 2);
    experiments_.push_back({target->second, static_cast<int>(std::lround(speedup * 100)), window});
    state_ = State::kInExperiment;
  }

  void read_point(const CozRecord& record) {
    if (state_ == State::kDiscarding) return;
    if (state_ == State::kOutside) throw Error("it is a point outside any experiment");
    Window& window = experiments_.back().window;
    const bool is_latency = record.type() == "latency-point";
    Reading reading{.virtual_time = window.real_time - window.delay};
    reading.visits = std::llround(coz_count(record, is_latency ? "departures" : "delta"));
    // Little's law, from the one count of requests in flight that Coz takes.
    if (is_latency)
      reading.in_flight =
          bounded_time(coz_count(record, "difference") * static_cast<double>(reading.virtual_time.count()));
    const PointKind kind = is_latency ? PointKind::kLatency : PointKind::kThroughput;
    const auto [point, is_new] = points_.try_emplace({record.text("name"), kind}, profile_.points.size());
    if (is_new) profile_.points.push_back({record.text("name"), kind});
    reading.point = point->second;
    window.readings.push_back(reading);
    profile_.progress.push_back({reading.point, profile_.elapsed, reading.visits, reading.in_flight});
  }

  /// A run logs its sample counts again and again, and the last stand.
  void end_run() {
    for (const auto& [location, count] : run_samples_) {
      const Target place = line_target(location);
      const FrameId frame = profile_.stacks.intern(Frame{location, place.file, place.line, "", false, true});
      samples_.add({.stack = profile_.stacks.intern(Stack{frame}), .weight = count, .count = clamped_count(count)});
    }
    run_samples_.clear();
  }

  void make_pairs() {
    const std::size_t pointless =
        std::erase_if(experiments_, [](const CozExperiment& one) { return one.window.readings.empty(); });
    profile_.pairs = pair_with_baselines(experiments_);
    const std::size_t sped_up =
        std::ranges::count_if(experiments_, [](const CozExperiment& one) { return one.speedup > 0; });
    const auto set_aside = [&](std::size_t count, const std::string& why) {
      if (count == 0) return;
      profile_.warnings.push_back({input_.name() + ": set aside " + std::to_string(count) + " of " +
                                   figures::counted(experiments_read_, "experiment") + " " + why + "."});
    };
    set_aside(wrapped_, "whose duration is zero or wrapped below zero");
    set_aside(pointless, "with no progress point");
    set_aside(sped_up - profile_.pairs.size(), "with no baseline (a speedup of 0) nearby");
  }

  Input& input_;
  Profile profile_;
  State state_ = State::kOutside;
  std::vector<CozExperiment> experiments_;
  std::map<std::string, TargetId> targets_;
  std::map<std::pair<std::string, PointKind>, PointId> points_;
  std::map<std::string, double> run_samples_;
  SampleCollector samples_;
  std::size_t experiments_read_ = 0;
  std::size_t wrapped_ = 0;
};

}  // namespace

bool is_coz_line(std::string_view line) {
  line = trim(line);
  if (line.starts_with('{')) return line.find("\"type\"") != std::string_view::npos;
  const std::string_view type = take_word(line);
  return std::ranges::find(kCozRecordTypes, type) != kCozRecordTypes.end() &&
         take_word(line).find('=') != std::string_view::npos;
}

Profile read_coz(Input& input) { return CozReader(input).read(); }

}  // namespace causal::formats
