#include "report/findings/time_summary.h"

#include <algorithm>

#include "libcausal/base/figures.h"
#include "libcausal/profile/process_names.h"
#include "report/findings/bottleneck.h"
#include "report/findings/cost_table.h"
#include "report/findings/path_summary.h"
#include "report/findings/wait_graph.h"

namespace causal::report {
namespace {

void total_usage(const Profile& profile, TimeSummary& summary) {
  std::map<ThreadId, Usage> by_thread;
  for (const Usage& usage : profile.usage) {
    by_thread[usage.thread] += usage;
    summary.total += usage;
  }
  const std::vector<std::string> labels = thread_labels(profile);
  const std::vector<std::string> groups = thread_groups(profile);
  for (const auto& [id, usage] : by_thread)
    summary.threads.push_back({profile.threads[id], usage, labels[id], groups[id], command_line(profile, id)});
  std::ranges::stable_sort(summary.threads, std::greater(), [](const ThreadTime& one) { return cpu_time(one.usage); });
}

void warn_of_few_samples(TimeSummary& summary) {
  // With fewer, a share of one half is in doubt by more than 7 points.
  constexpr std::uint64_t kEnoughSamples = 200;
  if (summary.cpu.total > 0 && summary.cpu.samples > 0 && summary.cpu.samples < kEnoughSamples) {
    summary.warnings.push_back(
        "too few samples to rank functions with confidence: " + figures::counted(summary.cpu.samples, "sample") +
        " on the CPU. Record for longer, or at a higher --rate.");
  } else if (summary.cpu.total <= 0 && !summary.threads.empty()) {
    summary.warnings.emplace_back("too few samples: no thread was seen on the CPU. Record while the program works.");
  }
}

void warn_of_short_stacks(const Profile& profile, TimeSummary& summary) {
  std::uint64_t all = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.activity == Activity::kRunQueue) continue;  // These repeat other samples' stacks.
    const Stack& stack = profile.stacks.stack(sample.stack);
    all += sample.count;
    if (!stack.empty() && profile.stacks.frame(stack.front()).function == kTruncatedFrame) {
      summary.truncated_samples += sample.count;
    }
  }
  if (summary.truncated_samples * 100 <= all) return;
  summary.warnings.push_back(figures::counted(summary.truncated_samples, "stack") + " (" +
                             figures::percent(100.0 * summary.truncated_samples / all) +
                             ") were cut short, and start at " + kTruncatedFrame +
                             ": they were too deep, or passed through code with no unwind tables. The total times "
                             "of outer functions are too low.");
}

}  // namespace

TimeSummary summarize_time(const Profile& profile, std::size_t rows) {
  TimeSummary summary{.elapsed = profile.elapsed,
                      .cores = profile.cores,
                      .cpu = tabulate_costs(profile, View::kCpu, rows),
                      .allocations = tabulate_costs(profile, View::kAlloc, rows),
                      .waits = build_wait_graph(profile, rows)};
  total_usage(profile, summary);
  summary.waits.is_whole = profile.origin != Origin::kRun;
  if (profile.narrowing == Narrowing::kSlowRequests) summary.bottleneck = describe_slow_requests(summary);
  if (profile.narrowing == Narrowing::kNone && summary.waits.is_whole)
    summary.bottleneck = describe_bottleneck(summary);
  summary.path = summarize_path(profile, summary.threads);
  warn_of_few_samples(summary);
  warn_of_short_stacks(profile, summary);
  return summary;
}

}  // namespace causal::report
