// Where the time went.
#include "libcausal/profile/view.h"
#include "report/json/results.h"

namespace causal::report {
namespace {

void describe_usage(Fields& out, const Usage& usage) {
  out.begin("Usage");
  out.put("cpu_s", to_seconds(cpu_time(usage)));
  out.put("blocked_s", to_seconds(usage.blocked));
  out.put("runqueue_s", to_seconds(usage.runqueue));
  out.put("user_s", to_seconds(usage.user));
  out.put("kernel_s", to_seconds(usage.kernel));
  out.put("throttled_s", to_seconds(usage.throttled));
  out.put("minor_faults", usage.minor_faults);
  out.put("major_faults", usage.major_faults);
  out.put("voluntary_switches", usage.voluntary_switches);
  out.put("involuntary_switches", usage.involuntary_switches);
  out.put_if(usage.cycles > 0, "cycles", usage.cycles);
  out.put_if(usage.cycles > 0, "instructions", usage.instructions);
  out.put_if(usage.cycles > 0, "ipc", static_cast<double>(usage.instructions) / static_cast<double>(usage.cycles));
}

void put_thread(Fields& out, const Thread& thread) {
  out.put("name", thread.name);
  out.put("pid", thread.pid);
  out.put("tid", thread.tid);
}

void describe_share(Fields& out, const Share& share) {
  out.begin("Share", "`low` and `high` bound a 95% interval for `percent`.");
  out.put("amount", share.amount);
  out.put("samples", share.samples);
  out.put("percent", share.percent);
  out.put("low", share.low);
  out.put("high", share.high);
}

void describe_costs(Fields& out, const CostTable& costs) {
  const auto function = [](Fields& into, const FunctionCost& cost) {
    into.begin("FunctionCost");
    into.put("function", cost.function);
    into.put("module", cost.module);
    into.put("self", cost.self, describe_share);
    into.put("total", cost.total, describe_share);
  };
  out.begin("Costs");
  out.put("unit", costs.unit);
  out.put("total", costs.total);
  out.put("samples", costs.samples);
  out.put("by_self", costs.by_self, function);
  out.put("by_total", costs.by_total, function);
  out.put("paths", costs.paths, [](Fields& into, const PathCost& cost) {
    describe_share(into, cost.share);
    into.begin("PathCost");
    into.put("stack", cost.functions);
  });
}

void describe_waits(Fields& out, const WaitGraph& graph) {
  const auto put_place = [&](Fields& into, std::size_t index) {
    const Place place = graph.places.empty() ? Place{} : graph.places[index];
    into.put("kind", is_blocked(place.activity) ? activity_label(place.activity) : "running");
    into.put("where", place.label);
    into.put("threads", place.threads);
    into.put("stack", place.functions);
  };
  const auto cause = [&](Fields& into, const Blame& blame) {
    into.begin("Cause", "What the holder or waker was doing.");
    into.put("amount", blame.seconds);
    into.put("percent", blame.percent);
    put_place(into, blame.place);
  };
  const auto site = [&](Fields& into, const WaitSite& wait) {
    describe_share(into, wait.share);
    into.begin("Wait");
    put_place(into, wait.place);
    into.put("causes", wait.causes, cause);
    into.put("root_causes", wait.root_causes, cause);
  };
  std::map<std::string_view, Share> kinds;
  for (const auto& [kind, share] : graph.kinds) kinds[activity_label(kind)] = share;
  out.begin("Waits");
  out.put("kinds", kinds, describe_share);
  out.put("stuck_s", graph.stuck_seconds);
  out.put("idle_s", graph.idle_seconds);
  out.put("stuck", graph.stuck, site);
  out.put("idle", graph.idle, site);
  out.put("deadlocks", graph.deadlocks, [&](Fields& into, const DeadlockedThread& member) {
    into.begin("DeadlockedThread");
    put_thread(into, member.thread);
    put_place(into, member.place);
  });
}

void describe_path_entry(Fields& out, const PathEntry& entry) {
  const std::string_view kind = is_on_cpu(entry.activity) ? "running" : activity_label(entry.activity);
  out.begin("PathEntry", "A part of the critical path. `activity` is `unknown` for a wait whose waker is not known.");
  out.put("process", entry.process);
  out.put("function", entry.function);
  out.put("activity", entry.is_waker_unknown ? "unknown" : kind);
  out.put("seconds", entry.seconds);
  out.put("kind", kind);
  out.put("label", entry.step);
  out.put("stack", entry.functions);
}

}  // namespace

void describe_time(Fields& out, const TimeSummary& time) {
  describe_usage(out, time.total);
  out.begin("Time", "Wall against CPU time. All but `elapsed_s` are summed over threads.");
  out.put("elapsed_s", to_seconds(time.elapsed));
  out.put("cores", time.cores);
  out.put("verdict", time.bottleneck);
  out.put("truncated_samples", time.truncated_samples);
  out.put("threads", time.threads, [](Fields& into, const ThreadTime& one) {
    describe_usage(into, one.usage);
    into.begin("ThreadTime");
    put_thread(into, one.thread);
    into.put("label", one.label);
    into.put("process", one.command);
  });
  out.put("cpu", time.cpu, describe_costs);
  out.put("waits", time.waits, describe_waits);
  out.put("critical_path", time.path.entries, describe_path_entry);
  out.put("critical_path_verdict", time.path.verdict);
  out.put_if(time.allocations.total > 0, "alloc", time.allocations, describe_costs);
}

}  // namespace causal::report
