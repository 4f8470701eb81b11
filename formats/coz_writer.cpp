#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <map>
#include <utility>

#include "formats/coz.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/view.h"

namespace causal::formats {
namespace {

constexpr double kNanosecondsPerCozSample = 1e6;

class CozWriter {
 public:
  CozWriter(const Profile& profile, std::ostream& out)
      : profile_(profile),
        out_(out),
        as_json_(std::ranges::count(profile.points, PointKind::kLatency, &Point::kind) > 0) {}

  void write() {
    // The viewer pools all that it is given, so each target gives only its best kind of pair.
    const auto quality = [](const Pair& pair) { return std::pair(pair.generation(), pair.role); };
    std::vector<decltype(quality(Pair{}))> best(profile_.targets.size());
    for (const Pair& pair : profile_.pairs) best[pair.target] = std::max(best[pair.target], quality(pair));

    record("startup", {{"time", std::to_string(profile_.started.time_since_epoch().count())}});
    for (const Pair& pair : profile_.pairs) {
      if (quality(pair) != best[pair.target]) continue;
      write_window(pair, pair.baseline, 0);
      write_window(pair, pair.experiment, pair.speedup);
    }
    record("runtime", {{"time", std::to_string(profile_.elapsed.count())}});
    write_samples();
  }

 private:
  void record(std::string_view type, std::initializer_list<std::pair<std::string_view, std::string>> fields) {
    if (as_json_) {
      out_ << R"({"type":")" << type << '"';
      for (const auto& [key, value] : fields) out_ << ",\"" << key << "\":" << value;
      out_ << "}\n";
    } else {
      out_ << type;
      for (const auto& [key, value] : fields) out_ << '\t' << key << '=' << value;
      out_ << '\n';
    }
  }

  [[nodiscard]] std::string text(std::string_view name) const {
    return as_json_ ? boost::json::serialize(boost::json::value(escape_unsafe(name))) : escape_unsafe(name);
  }

  void write_point(const Point& point, const Reading& reading) {
    const std::string visits = std::to_string(reading.visits);
    if (point.kind == PointKind::kThroughput)
      return record("throughput-point", {{"name", text(point.name)}, {"delta", visits}});
    // The viewer would add up points of one name, whatever their kinds.
    const bool shares_name = std::ranges::count(profile_.points, point.name, &Point::name) > 1;
    record("latency-point",
           {{"name", text(shares_name ? point.name + " (latency)" : point.name)},
            {"arrivals", visits},
            {"departures", visits},
            {"difference", plain_number(to_seconds(reading.in_flight) / to_seconds(reading.virtual_time))}});
  }

  /// An experiment of Coz's has one duration, so points that were measured over different ones get one each.
  void write_window(const Pair& pair, const Window& window, int speedup) {
    const double samples = std::max(0.0, to_seconds(window.in_target)) * 1e9 / kNanosecondsPerCozSample;
    Nanoseconds duration{};
    for (const Reading& reading : window.readings) {
      if (reading.virtual_time.count() <= 0) continue;
      if (std::exchange(duration, reading.virtual_time) != reading.virtual_time) {
        record("experiment", {{"selected", text(profile_.targets[pair.target].name)},
                              {"speedup", figures::fixed(speedup / 100.0, 2)},
                              {"duration", std::to_string(duration.count())},
                              {as_json_ ? "selected_samples" : "selected-samples", plain_number(std::round(samples))}});
      }
      write_point(profile_.points[reading.point], reading);
    }
  }

  void write_samples() {
    std::map<std::string, double> by_line;
    for (const Sample& sample : profile_.samples) {
      if (!in_view(profile_, sample, View::kCpu)) continue;
      const Stack& stack = profile_.stacks.stack(sample.stack);
      const auto owner = std::find_if(stack.rbegin(), stack.rend(), [&](FrameId id) {
        return profile_.stacks.frame(id).in_scope && profile_.stacks.frame(id).line > 0;
      });
      if (owner == stack.rend()) continue;
      const Frame& frame = profile_.stacks.frame(*owner);
      by_line[frame.file + ":" + std::to_string(frame.line)] +=
          profile_.origin == Origin::kImport ? sample.count : sample.weight / kNanosecondsPerCozSample;
    }
    for (const auto& [line, count] : by_line)
      record("samples", {{"location", text(line)}, {"count", plain_number(std::round(count))}});
  }

  const Profile& profile_;
  std::ostream& out_;
  bool as_json_;
};

}  // namespace

void write_coz(const Profile& profile, std::ostream& out) { CozWriter(profile, out).write(); }

}  // namespace causal::formats
