#include <algorithm>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/findings/bottleneck.h"
#include "report/findings/path_summary.h"
#include "report/findings/places.h"
#include "report/findings/weight_text.h"
#include "report/text/time_text.h"

namespace causal::report {
namespace {

constexpr double kLeastBlamePercent = 10;

void write_section(std::ostream& out, const TextStyle& style, const std::string& title, const std::string& facts = {}) {
  out << '\n' << style.paint(title, Ink::kStrong);
  if (!facts.empty()) out << style.paint(" · " + printable(facts), Ink::kFaint);
  out << '\n';
}

std::string interval_text(const Share& share) { return range_text(Interval{share.low, share.high}); }

std::string amount_text(double amount, const std::string& unit) {
  if (unit == "seconds") return figures::duration(amount);
  return unit == "bytes" ? weight_text(amount, unit) : figures::amount(amount);
}

/// Innermost first, without the frames that start every program and thread.
std::string path_text(const std::vector<std::string>& functions) {
  constexpr std::size_t kFramesToShow = 8;
  constexpr std::string_view kStarters[] = {"_start", "__libc_start", "clone", "__clone", "start_thread", "libc.so"};
  const auto outermost = std::ranges::find_if(functions, [&](const std::string& function) {
    return std::ranges::none_of(kStarters, [&](std::string_view start) { return function.starts_with(start); });
  });
  const std::size_t count = outermost == functions.end() ? functions.size() : functions.end() - outermost;
  std::string text;
  for (std::size_t depth = 0; depth < std::min(count, kFramesToShow); ++depth) {
    text += (depth == 0 ? "" : " ← ") + brief_name(functions[functions.size() - 1 - depth]);
  }
  return count > kFramesToShow ? text + " ← …" : text;
}

void add_blames(ColumnTable& table, const WaitGraph& graph, const std::vector<Blame>& blames, const std::string& lead) {
  constexpr std::size_t kBlamesToShow = 3;
  for (std::size_t index = 0; index < std::min(blames.size(), kBlamesToShow); ++index) {
    if (blames[index].percent < kLeastBlamePercent) break;
    const Place& place = graph.places[blames[index].place];
    table.add_note(figures::percent(blames[index].percent, 0) + " " + lead + " " + threads_phrase(place) + ": " +
                       place_phrase(place),
                   Ink::kPlain);
  }
}

void write_sites(std::ostream& out, const WaitGraph& graph, const std::vector<WaitSite>& sites, std::size_t rows,
                 const TextStyle& style) {
  constexpr double kLeastShareOfFirst = 0.005;
  ColumnTable table("rrrrlll", {"time", "share", "95% interval", "samples", "kind", "threads", "where"});
  for (std::size_t index = 0; index < std::min(sites.size(), rows); ++index) {
    const WaitSite& site = sites[index];
    if (site.share.amount < kLeastShareOfFirst * sites.front().share.amount) break;
    const Place& place = graph.places[site.place];
    table.add_row({{figures::duration(site.share.amount)},
                   {figures::percent(site.share.percent)},
                   {interval_text(site.share), Ink::kFaint},
                   {std::to_string(site.share.samples), Ink::kFaint},
                   {std::string(activity_name(place.activity))},
                   {threads_phrase(place)},
                   {place.label, Ink::kStrong}});
    table.add_note(path_text(place.functions));
    add_blames(table, graph, site.causes, is_lock(place.activity) ? "held by" : "for");
    const auto is_root = [&](const Blame& blame) {
      return std::ranges::count(site.root_causes, blame.place, &Blame::place) > 0 || blame.percent < kLeastBlamePercent;
    };
    if (!std::ranges::all_of(site.causes, is_root)) add_blames(table, graph, site.root_causes, "in the end for");
  }
  table.write(out, style);
}

void write_waits(std::ostream& out, const WaitGraph& graph, const TextStyle& style) {
  constexpr std::size_t kIdleRows = 5;
  if (graph.kinds.empty()) return;
  std::vector<std::pair<Activity, Share>> kinds(graph.kinds.begin(), graph.kinds.end());
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second.amount; });
  std::string text;
  for (const auto& [kind, share] : kinds) {
    text += (text.empty() ? "" : ", ") + std::string(activity_name(kind)) + " " + figures::duration(share.amount) +
            " (" + figures::percent(share.percent) + ")";
  }
  write_section(out, style, "Blocked time by kind",
                graph.is_whole ? "" : "waits that ended; `causal record` shows all, with their causes");
  write_paragraph(out, style, "  ", text);
  if (!graph.stuck.empty()) {
    write_section(out, style, graph.is_whole ? "Waits that hold work up" : "Waits",
                  figures::duration(graph.stuck_seconds));
    write_sites(out, graph, graph.stuck, graph.stuck.size(), style);
  }
  if (!graph.idle.empty()) {
    write_section(out, style, "Idle: waits for work or for children", figures::duration(graph.idle_seconds));
    write_sites(out, graph, graph.idle, kIdleRows, style);
  }
}

std::string path_facts(const CriticalPath& path) {
  const double running = path.seconds - path.queued_seconds - path.waiting_seconds - path.unknown_seconds;
  const std::pair<double, const char*> parts[] = {{running, "running"},
                                                  {path.queued_seconds, "waiting for a core"},
                                                  {path.waiting_seconds, "in waits"},
                                                  {path.unknown_seconds, "with the waker unknown"}};
  std::string text = figures::duration(path.seconds);
  for (const auto& [seconds, name] : parts) {
    if (200 * seconds >= path.seconds) text += ", " + figures::percent(100 * seconds / path.seconds, 0) + " " + name;
  }
  return text;
}

void write_critical_path(std::ostream& out, const TimeSummary& summary, const TextStyle& style) {
  constexpr std::size_t kRows = 10;
  constexpr std::size_t kWidestStep = 30;
  const CriticalPath& path = summary.path;
  const auto share = [&](double seconds) { return figures::percent(100 * seconds / path.seconds); };
  // That of one thread is all of its time, which the other tables show.
  if (path.entries.empty() || (summary.threads.size() < 2 && path.steps.size() < 2)) return;
  write_section(out, style, "Critical path", path_facts(path));
  if (const std::vector<PathStep> steps = chief_steps(path, kRows); steps.size() > 1) {
    ColumnTable table("rrrl", {"time", "share", "its CPU", "step, in the path's order"});
    for (const PathStep& step : steps) {
      table.add_row({{figures::duration(step.seconds)},
                     {share(step.seconds)},
                     {figures::duration(step.cpu_seconds), Ink::kFaint},
                     {step.label, Ink::kStrong}});
    }
    table.write(out, style);
    out << '\n';
  }
  ColumnTable table("rrlll", {"time", "share", "doing", "step", "function"});
  for (const PathEntry& entry : std::span(path.entries).first(std::min(kRows, path.entries.size()))) {
    if (200 * entry.seconds < path.seconds) break;
    const std::string doing =
        std::string(activity_name(entry.activity)) + (entry.is_waker_unknown ? ", waker unknown" : "");
    table.add_row({{figures::duration(entry.seconds)},
                   {share(entry.seconds)},
                   {doing, entry.is_waker_unknown ? Ink::kCaution : Ink::kPlain},
                   {abridged(entry.step, kWidestStep)},
                   {brief_name(entry.function)}});
  }
  table.write(out, style);
}

void write_functions(std::ostream& out, const CostTable& costs, bool by_self, const TextStyle& style) {
  ColumnTable table("rrrrrll", {by_self ? "self" : "total", "share", "95% interval", "samples",
                                by_self ? "total" : "self", "module", "function"});
  for (const FunctionCost& cost : by_self ? costs.by_self : costs.by_total) {
    const Share& share = by_self ? cost.self : cost.total;
    table.add_row({{amount_text(share.amount, costs.unit)},
                   {figures::percent(share.percent)},
                   {interval_text(share), Ink::kFaint},
                   {std::to_string(share.samples), Ink::kFaint},
                   {figures::percent((by_self ? cost.total : cost.self).percent)},
                   {cost.module, Ink::kFaint},
                   {cost.function}});
  }
  table.write(out, style);
}

void write_costs(std::ostream& out, const CostTable& costs, const std::string& title, const TextStyle& style) {
  if (costs.total <= 0) return;
  const bool is_own_unit = costs.unit == "seconds" || costs.unit == "bytes";
  std::string facts = amount_text(costs.total, costs.unit) + (is_own_unit ? "" : " " + costs.unit);
  if (costs.unit != "samples" && costs.samples > 0) facts += " in " + figures::counted(costs.samples, "sample");
  write_section(out, style, title + " by function", facts);
  write_functions(out, costs, true, style);
  write_section(out, style, title + " with callees");
  write_functions(out, costs, false, style);
  write_section(out, style, title + " by call path");
  ColumnTable table("rrrl", {"share", "95% interval", "samples", "path, innermost first"});
  for (const PathCost& path : costs.paths) {
    table.add_row({{figures::percent(path.share.percent)},
                   {interval_text(path.share), Ink::kFaint},
                   {std::to_string(path.share.samples), Ink::kFaint},
                   {path_text(path.functions)}});
  }
  table.write(out, style);
}

}  // namespace

void write_deadlocks(std::ostream& out, const WaitGraph& graph, const TextStyle& style) {
  const auto name = [](const Thread& thread) { return thread.name + " " + std::to_string(thread.tid); };
  for (const std::vector<DeadlockedThread>& cycle : graph.deadlocks) {
    write_section(out, style, "Deadlock");
    for (std::size_t index = 0; index < cycle.size(); ++index) {
      const Place& place = graph.places[cycle[index].place];
      write_paragraph(out, style, "  ",
                      name(cycle[index].thread) + " waits for " + name(cycle[(index + 1) % cycle.size()].thread) +
                          " at " + place.label,
                      Ink::kBad);
      write_paragraph(out, style, "    ", path_text(place.functions), Ink::kFaint);
    }
  }
}

void write_time_details(std::ostream& out, const TimeSummary& summary, const TextStyle& style) {
  const bool waits_come_first = summary.waits.stuck_seconds > summary.cpu.total;
  write_deadlocks(out, summary.waits, style);
  write_critical_path(out, summary, style);
  if (waits_come_first) write_waits(out, summary.waits, style);
  write_costs(out, summary.cpu, summary.cpu.unit == "seconds" ? "CPU time" : "Cost", style);
  if (!waits_come_first) write_waits(out, summary.waits, style);
  write_costs(out, summary.allocations, "Allocations", style);
  if (summary.path.why_absent.empty()) return;
  write_section(out, style, "Critical path");
  write_paragraph(out, style, "  ", summary.path.why_absent, Ink::kFaint);
}

}  // namespace causal::report
