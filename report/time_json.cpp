#include "report/time_json.h"

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "libcausal/profile/view.h"
#include "report/findings_json.h"

namespace causal {
namespace {

using boost::json::object;

template <class Items, class Convert>
boost::json::array array_of(const Items& items, const Convert& convert) {
  boost::json::array array;
  for (const auto& item : items) array.emplace_back(convert(item));
  return array;
}

void add_usage(object& into, const Usage& usage) {
  into["cpu_s"] = to_seconds(cpu_time(usage));
  into["blocked_s"] = to_seconds(usage.blocked);
  into["runqueue_s"] = to_seconds(usage.runqueue);
  into["user_s"] = to_seconds(usage.user);
  into["kernel_s"] = to_seconds(usage.kernel);
  into["throttled_s"] = to_seconds(usage.throttled);
  into["minor_faults"] = usage.minor_faults;
  into["major_faults"] = usage.major_faults;
  into["voluntary_switches"] = usage.voluntary_switches;
  into["involuntary_switches"] = usage.involuntary_switches;
  if (usage.cycles == 0) return;
  into["cycles"] = usage.cycles;
  into["instructions"] = usage.instructions;
  into["ipc"] = static_cast<double>(usage.instructions) / static_cast<double>(usage.cycles);
}

object thread_object(const Thread& thread) {
  return {{"name", json_text(thread.name)}, {"pid", thread.pid}, {"tid", thread.tid}};
}

object share_object(const Share& share) {
  return {{"amount", share.amount},
          {"samples", share.samples},
          {"percent", share.percent},
          {"low", share.low},
          {"high", share.high}};
}

object costs_object(const CostTable& costs) {
  const auto function = [](const FunctionCost& cost) {
    return object{{"function", json_text(cost.function)},
                  {"module", json_text(cost.module)},
                  {"self", share_object(cost.self)},
                  {"total", share_object(cost.total)}};
  };
  const auto path = [](const PathCost& cost) {
    object into = share_object(cost.share);
    into["stack"] = array_of(cost.functions, json_text);
    return into;
  };
  return {{"unit", json_text(costs.unit)},
          {"total", costs.total},
          {"samples", costs.samples},
          {"by_self", array_of(costs.by_self, function)},
          {"by_total", array_of(costs.by_total, function)},
          {"paths", array_of(costs.paths, path)}};
}

object with_place(object into, const Place& place) {
  into["kind"] = is_blocked(place.activity) ? json_text(activity_label(place.activity)) : "running";
  into["where"] = json_text(place.label);
  into["threads"] = array_of(place.threads, json_text);
  into["stack"] = array_of(place.functions, json_text);
  return into;
}

object waits_object(const WaitGraph& graph) {
  const auto blame = [&](const Blame& edge) {
    return with_place({{"amount", edge.seconds}, {"percent", edge.percent}}, graph.places[edge.place]);
  };
  const auto site = [&](const WaitSite& wait) {
    object into = with_place(share_object(wait.share), graph.places[wait.place]);
    into["causes"] = array_of(wait.causes, blame);
    into["root_causes"] = array_of(wait.root_causes, blame);
    return into;
  };
  const auto cycle = [&](const std::vector<DeadlockedThread>& members) {
    return array_of(members, [&](const DeadlockedThread& member) {
      return with_place(thread_object(member.thread), graph.places[member.place]);
    });
  };
  object kinds;
  for (const auto& [kind, share] : graph.kinds) kinds[json_text(activity_label(kind))] = share_object(share);
  return {{"kinds", kinds},
          {"stuck_s", graph.stuck_seconds},
          {"idle_s", graph.idle_seconds},
          {"stuck", array_of(graph.stuck, site)},
          {"idle", array_of(graph.idle, site)},
          {"deadlocks", array_of(graph.deadlocks, cycle)}};
}

}  // namespace

object time_json(const TimeSummary& summary) {
  object time;
  time["elapsed_s"] = to_seconds(summary.elapsed);
  add_usage(time, summary.total);
  time["cores"] = summary.cores;
  time["verdict"] = json_text(summary.verdict);
  time["truncated_samples"] = summary.truncated_samples;
  time["threads"] = array_of(summary.threads, [](const ThreadTime& one) {
    object into = thread_object(one.thread);
    add_usage(into, one.usage);
    return into;
  });
  time["cpu"] = costs_object(summary.cpu);
  time["waits"] = waits_object(summary.waits);
  if (summary.allocations.total > 0) time["alloc"] = costs_object(summary.allocations);
  return time;
}

}  // namespace causal
