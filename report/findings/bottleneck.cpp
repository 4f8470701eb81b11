#include "report/findings/bottleneck.h"

#include <algorithm>

#include "libcausal/base/figures.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

std::string whole_percent(double part, double whole) { return figures::percent(100 * part / whole, 0); }

std::string cores_busy(const TimeSummary& summary) {
  const double busy = to_seconds(cpu_time(summary.total)) / to_seconds(summary.elapsed);
  const std::string of = summary.cores > 0 ? " of " + figures::counted(summary.cores, "core") : " cores";
  return figures::fixed(busy, busy < 0.1 ? 2 : 1) + of + " busy";
}

std::string chief_wait(const WaitGraph& graph, const std::vector<WaitSite>& sites) {
  constexpr double kLeastPercent = 25;
  if (sites.empty()) return "";
  const WaitSite& site = sites.front();
  const Place& place = graph.places[site.place];
  std::string text = "; the longest is a " + place_phrase(place);
  if (site.root_causes.empty() || site.root_causes.front().percent < kLeastPercent) return text;
  const Place& cause = graph.places[site.root_causes.front().place];
  const std::string whose = cause.threads.size() != 1        ? "another thread"
                            : cause.threads == place.threads ? "another " + cause.threads.front() + " thread"
                                                             : cause.threads.front();
  return text + ", which waits for " + whose + (is_blocked(cause.activity) ? "'s " : " running ") + cause.label;
}

std::string cpu_bound(const TimeSummary& summary) {
  constexpr double kNotableKernelShare = 0.25;
  const double cpu = to_seconds(cpu_time(summary.total));
  const double kernel = to_seconds(summary.total.kernel);
  std::string text = "The program is bound by the CPU, with " + cores_busy(summary);
  if (kernel > kNotableKernelShare * cpu) text += " and " + whole_percent(kernel, cpu) + " of that in the kernel";
  if (!summary.cpu.by_self.empty()) {
    const FunctionCost& top = summary.cpu.by_self.front();
    text += "; " + brief_name(top.function) + " takes " + figures::percent(top.self.percent, 0);
  }
  return text + ".";
}

}  // namespace

std::string place_phrase(const Place& place) {
  if (!is_blocked(place.activity)) return "running " + place.label;
  if (place.activity == Activity::kOtherWait) return "wait at " + place.label;
  const bool is_noun = place.activity == Activity::kSleep || place.activity == Activity::kPageFault;
  return std::string(activity_name(place.activity)) + (is_noun ? " at " : " wait at ") + place.label;
}

std::string threads_phrase(const Place& place) {
  constexpr std::size_t kNamesToShow = 3;
  if (place.threads.size() == 1 && place.thread_count > 1) {
    return std::to_string(place.thread_count) + " × " + place.threads.front();
  }
  std::string text;
  for (std::size_t index = 0; index < std::min(place.threads.size(), kNamesToShow); ++index) {
    text += (index == 0 ? "" : ", ") + place.threads[index];
  }
  if (place.threads.size() > kNamesToShow)
    text += " and " + std::to_string(place.thread_count - kNamesToShow) + " more";
  return text;
}

std::string describe_slow_requests(const TimeSummary& summary) {
  const double all = to_seconds(wall_time(summary.total));
  if (all <= 0) return "";
  return "The slow requests spend " + whole_percent(to_seconds(cpu_time(summary.total)), all) +
         " of their time running, " + whole_percent(to_seconds(summary.total.runqueue), all) +
         " in the run queue and " + whole_percent(to_seconds(summary.total.blocked), all) + " in waits" +
         chief_wait(summary.waits, summary.waits.stuck) + ".";
}

std::string describe_bottleneck(const TimeSummary& summary) {
  const WaitGraph& waits = summary.waits;
  if (!waits.deadlocks.empty()) {
    const std::size_t size = waits.deadlocks.front().size();
    return "The program is in a deadlock: " + (size == 1 ? "a thread waits for a lock that it holds itself."
                                                         : std::to_string(size) + " threads wait for each other.");
  }
  const double elapsed = to_seconds(summary.elapsed);
  if (elapsed <= 0 || wall_time(summary.total) <= Nanoseconds{}) return "";
  const double cpu = to_seconds(cpu_time(summary.total));
  const double queued = to_seconds(summary.total.runqueue);
  const double throttled = to_seconds(summary.total.throttled);
  const double stuck = waits.kinds.empty() ? to_seconds(summary.total.blocked) : waits.stuck_seconds;
  const double working = cpu + queued + stuck;
  // Where every core is in use, waits are not the limit.
  const bool has_spare_cores = summary.cores == 0 || cpu < 0.85 * summary.cores * elapsed;

  if (working < 0.25 * elapsed) {
    return "The program is mostly idle, with " + cores_busy(summary) + ": its threads wait for work" +
           chief_wait(waits, waits.idle) + ".";
  }
  if (throttled > 0.2 * working) {
    return "The program is throttled: its cgroup's CPU quota stops its threads for " +
           whole_percent(throttled, working) + " of their working time.";
  }
  if (has_spare_cores && stuck > queued && stuck > 0.35 * working) {
    return "The program is held up by waits, which take " + whole_percent(stuck, working) +
           " of its threads' working time, with " + cores_busy(summary) + chief_wait(waits, waits.stuck) + ".";
  }
  if (queued > 0.3 * (cpu + queued)) {
    return "The program is short of cores: its threads spend " + whole_percent(queued, cpu + queued) +
           " of the time that they could run in the run queue, with " + cores_busy(summary) + ".";
  }
  return cpu_bound(summary);
}

}  // namespace causal::report
