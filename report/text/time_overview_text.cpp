#include <algorithm>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/text/time_text.h"

namespace causal::report {
namespace {

constexpr std::size_t kMaxRows = 12;

struct UsageRow {
  std::string name;
  Usage usage;
  std::string program;  ///< Of a step.
  std::size_t threads = 1;
};

/// A build has too many steps to list, and the small ones may be most of it. They get a row for each program.
void fold_small_steps(std::vector<UsageRow>& rows) {
  constexpr std::size_t kStepsKept = 8;
  std::map<std::string, std::size_t> row_of;
  std::vector<UsageRow> kept;
  for (const UsageRow& row : rows) {
    const bool is_small = kept.size() >= kStepsKept && !row.program.empty();
    const std::size_t index = is_small ? row_of.try_emplace(row.program, kept.size()).first->second : kept.size();
    if (index == kept.size()) {
      kept.push_back(row);
      continue;
    }
    kept[index].usage += row.usage;
    kept[index].threads += row.threads;
    kept[index].name = std::to_string(kept[index].threads) + " more of " + row.program;
  }
  std::ranges::stable_sort(kept, std::greater{}, [](const UsageRow& row) { return cpu_time(row.usage); });
  rows = std::move(kept);
}

/// Threads one by one while they are few; otherwise those of one name together.
std::vector<UsageRow> usage_rows(const std::vector<ThreadTime>& threads) {
  std::map<std::string, std::size_t> counts;
  for (const ThreadTime& one : threads) ++counts[one.group];
  std::vector<UsageRow> rows;
  std::map<std::string, std::size_t> row_of;
  for (const ThreadTime& one : threads) {
    const std::string program = one.label == one.thread.name ? "" : one.thread.name;
    if (threads.size() <= kMaxRows || counts[one.group] == 1) {
      // After arguments, a number would read as one more.
      const bool shows_id = one.thread.tid > 0 && (one.label == one.thread.name || counts[one.group] > 1);
      rows.push_back({one.label + (shows_id ? " " + std::to_string(one.thread.tid) : ""), one.usage, program});
      continue;
    }
    const auto [entry, is_new] = row_of.try_emplace(one.group, rows.size());
    if (is_new) rows.push_back({std::to_string(counts[one.group]) + " × " + one.group, {}, program, counts[one.group]});
    rows[entry->second].usage += one.usage;
  }
  if (rows.size() > kMaxRows) fold_small_steps(rows);
  if (rows.size() > kMaxRows) {
    UsageRow rest{std::to_string(rows.size() - kMaxRows + 1) + " more"};
    for (; rows.size() >= kMaxRows; rows.pop_back()) rest.usage += rows.back().usage;
    rows.push_back(rest);
  }
  return rows;
}

std::vector<ColumnTable::Cell> usage_cells(const UsageRow& row, bool any_throttled, Ink ink) {
  const double wall = to_seconds(wall_time(row.usage));
  const auto part = [&](Nanoseconds time) -> ColumnTable::Cell {
    const double percent = wall > 0 ? 100 * to_seconds(time) / wall : 0;
    return {figures::percent(percent), percent < 0.05 ? Ink::kFaint : ink};
  };
  constexpr std::size_t kWidestName = 44;
  return {{abridged(row.name, kWidestName), ink},
          {figures::duration(wall), ink},
          {figures::duration(to_seconds(cpu_time(row.usage))), ink},
          part(row.usage.user),
          part(row.usage.kernel),
          part(row.usage.blocked),
          part(row.usage.runqueue - row.usage.throttled),
          any_throttled ? part(row.usage.throttled) : ColumnTable::Cell{}};
}

std::string counters_sentence(const Usage& total) {
  const auto number = [](std::uint64_t count) {
    return count < 1000 ? std::to_string(count) : figures::amount(static_cast<double>(count));
  };
  std::string text = figures::counted(total.minor_faults + total.major_faults, "page fault") + " (" +
                     std::to_string(total.major_faults) +
                     " from disk); context switches: " + number(total.voluntary_switches) + " to wait, " +
                     number(total.involuntary_switches) + " forced";
  if (total.cycles == 0) return text;
  return text + "; " + number(total.cycles) + " cycles, " + number(total.instructions) + " instructions, IPC " +
         figures::fixed(static_cast<double>(total.instructions) / static_cast<double>(total.cycles), 2);
}

}  // namespace

void write_time_overview(std::ostream& out, const TimeSummary& summary, const TextStyle& style) {
  if (summary.threads.empty()) return;
  const bool any_throttled = summary.total.throttled > Nanoseconds{};
  ColumnTable table("lrrrrrrr", {"thread", "wall", "CPU", "user", "kernel", "blocked", "run queue", "throttled"});
  if (summary.threads.size() > 1)
    table.add_row(usage_cells({"all threads", summary.total}, any_throttled, Ink::kStrong));
  for (const UsageRow& row : usage_rows(summary.threads)) table.add_row(usage_cells(row, any_throttled, Ink::kPlain));
  table.write(out, style);
  // Counters cannot be split by request.
  if (summary.total.minor_faults + summary.total.voluntary_switches + summary.total.involuntary_switches > 0) {
    write_paragraph(out, style, "  ", counters_sentence(summary.total), Ink::kFaint);
  }
  for (const std::string& verdict : {summary.bottleneck, summary.path.verdict}) {
    if (!verdict.empty()) write_paragraph(out << '\n', style, "", verdict, Ink::kStrong);
  }
}

}  // namespace causal::report
