#include <algorithm>
#include <cmath>
#include <map>

#include "formats/coz.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/view.h"

namespace causal::formats {
namespace {

constexpr double kNanosecondsPerCozSample = 1e6;

void write_coz_point(const Point& point, const Reading& reading, std::ostream& out) {
  if (point.kind == PointKind::kThroughput) {
    out << "throughput-point\tname=" << escape_unsafe(point.name) << "\tdelta=" << reading.visits << '\n';
  } else {
    out << "latency-point\tname=" << escape_unsafe(point.name) << "\tarrivals=" << reading.visits
        << "\tdepartures=" << reading.visits
        << "\tdifference=" << plain_number(to_seconds(reading.in_flight) / to_seconds(reading.virtual_time)) << '\n';
  }
}

/// An experiment of Coz's has one duration, so points that were measured over different ones get one each.
void write_coz_window(const Profile& profile, const Pair& pair, const Window& window, int speedup, std::ostream& out) {
  Nanoseconds duration{};
  for (const Reading& reading : window.readings) {
    if (reading.virtual_time.count() <= 0) continue;
    if (reading.virtual_time != duration) {
      duration = reading.virtual_time;
      out << "experiment\tselected=" << escape_unsafe(profile.targets[pair.target].name)
          << "\tspeedup=" << speedup / 100 << '.' << speedup / 10 % 10 << speedup % 10
          << "\tduration=" << duration.count() << "\tselected-samples="
          << std::llround(std::max(0.0, to_seconds(window.in_target)) * 1e9 / kNanosecondsPerCozSample) << '\n';
    }
    write_coz_point(profile.points[reading.point], reading, out);
  }
}

void write_coz_samples(const Profile& profile, std::ostream& out) {
  std::map<std::string, double> by_line;
  for (const Sample& sample : profile.samples) {
    if (!in_view(profile, sample, View::kCpu)) continue;
    const Stack& stack = profile.stacks.stack(sample.stack);
    const auto owner = std::find_if(stack.rbegin(), stack.rend(), [&](FrameId id) {
      return profile.stacks.frame(id).in_scope && profile.stacks.frame(id).line > 0;
    });
    if (owner == stack.rend()) continue;
    const Frame& frame = profile.stacks.frame(*owner);
    by_line[frame.file + ":" + std::to_string(frame.line)] +=
        profile.origin == Origin::kImport ? sample.count : sample.weight / kNanosecondsPerCozSample;
  }
  for (const auto& [line, count] : by_line) {
    out << "samples\tlocation=" << escape_unsafe(line) << "\tcount=" << plain_number(std::round(count)) << '\n';
  }
}

}  // namespace

void write_coz(const Profile& profile, std::ostream& out) {
  // The viewer pools all that it is given, so each target gives only its best kind of pair.
  const auto quality = [](const Pair& pair) { return std::pair(pair.generation(), pair.role); };
  std::vector<decltype(quality(Pair{}))> best(profile.targets.size());
  for (const Pair& pair : profile.pairs) best[pair.target] = std::max(best[pair.target], quality(pair));

  out << "startup\ttime=" << profile.started.time_since_epoch().count() << '\n';
  for (const Pair& pair : profile.pairs) {
    if (quality(pair) != best[pair.target]) continue;
    write_coz_window(profile, pair, pair.baseline, 0, out);
    write_coz_window(profile, pair, pair.experiment, pair.speedup, out);
  }
  out << "runtime\ttime=" << profile.elapsed.count() << '\n';
  write_coz_samples(profile, out);
}

}  // namespace causal::formats
