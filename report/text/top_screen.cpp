#include "report/text/top_screen.h"

#include <algorithm>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/findings/bottleneck.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

struct ScreenLine {
  std::string text;
  Ink ink = Ink::kPlain;
};
using ScreenLines = std::vector<ScreenLine>;

std::string right(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text + "  ";
}

std::string percent_cell(double percent) { return right(figures::percent(percent), 7); }

ScreenLines function_lines(const TimeSummary& summary) {
  ScreenLines lines{{right("self", 7) + right("total", 7) + "CPU time by function", Ink::kStrong}};
  for (const FunctionCost& cost : summary.cpu.by_self) {
    lines.push_back({percent_cell(cost.self.percent) + percent_cell(cost.total.percent) + brief_name(cost.function) +
                     (cost.module.empty()            ? ""
                      : cost.module.starts_with('[') ? "  " + cost.module
                                                     : "  [" + cost.module + "]")});
  }
  return lines;
}

ScreenLines wait_lines(const TimeSummary& summary) {
  ScreenLines lines{{right("share", 7) + right("threads", 7) + "Waits", Ink::kStrong}};
  const WaitGraph& graph = summary.waits;
  for (const bool idle : {false, true}) {
    for (const WaitSite& site : idle ? graph.idle : graph.stuck) {
      const Place& place = graph.places[site.place];
      std::string text = percent_cell(site.share.percent) + right(std::to_string(place.thread_count), 7) +
                         (idle ? "idle: " : "") + place_phrase(place);
      if (!site.root_causes.empty()) text += ", for " + graph.places[site.root_causes.front().place].label;
      lines.push_back({text, idle ? Ink::kFaint : Ink::kPlain});
    }
  }
  return lines;
}

ScreenLines thread_lines(const TimeSummary& summary) {
  ScreenLines lines{
      {right("user", 7) + right("kernel", 7) + right("blocked", 7) + right("queued", 7) + "Threads", Ink::kStrong}};
  for (const ThreadTime& one : summary.threads) {
    const Usage& usage = one.usage;
    const double wall = std::max(to_seconds(wall_time(usage)), 1e-9);
    std::string text;
    for (const Nanoseconds part : {usage.user, usage.kernel, usage.blocked, usage.runqueue}) {
      text += percent_cell(100 * to_seconds(part) / wall);
    }
    lines.push_back({text + one.label + " " + std::to_string(one.thread.tid)});
  }
  return lines;
}

std::string load_text(const TimeSummary& summary) {
  if (summary.threads.empty() || summary.elapsed <= Nanoseconds{}) return "measuring";
  const auto load = [&](Nanoseconds time) {
    return figures::percent(100 * to_seconds(time) / to_seconds(summary.elapsed), 0);
  };
  return "CPU " + load(cpu_time(summary.total)) + " (user " + load(summary.total.user) + ", kernel " +
         load(summary.total.kernel) + "), run queue " + load(summary.total.runqueue) + ", " +
         figures::counted(summary.threads.size(), "thread");
}

void append_section(ScreenLines& lines, ScreenLines section, std::size_t room) {
  if (room < 2) return;
  lines.emplace_back();
  section.resize(std::min(section.size(), room - 1));
  lines.insert(lines.end(), section.begin(), section.end());
}

}  // namespace

std::string draw_top(const TimeSummary& summary, const TopFrame& frame, const TextStyle& style) {
  ScreenLines lines{{frame.title, Ink::kStrong},
                    {(frame.thread.empty() ? "all threads" : "thread " + frame.thread) + ": " + load_text(summary)}};
  if (frame.with_keys) {
    lines.push_back(
        {"c CPU  w waits  l threads  b both  Tab next view | t/T next/previous thread  a all | q quit", Ink::kFaint});
  }
  if (!summary.waits.deadlocks.empty()) lines.push_back({summary.bottleneck, Ink::kBad});
  const auto room = [&] { return frame.height - std::min(frame.height, lines.size()); };
  if (frame.view == TopView::kThreads) append_section(lines, thread_lines(summary), room());
  if (frame.view == TopView::kCpu) append_section(lines, function_lines(summary), room());
  if (frame.view == TopView::kBoth) append_section(lines, function_lines(summary), room() * 3 / 5);
  if (frame.view == TopView::kBoth || frame.view == TopView::kWaits) append_section(lines, wait_lines(summary), room());

  lines.resize(std::min(lines.size(), frame.height));
  std::string text;
  for (const ScreenLine& line : lines)
    text += style.paint(std::string(within_width(printable(line.text), style.width)), line.ink) + "\n";
  return text;
}

}  // namespace causal::report
