#include "report/findings/path_summary.h"

#include <algorithm>
#include <tuple>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/process_names.h"
#include "offcpu/path_samples.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

/// The innermost of the program's own functions, or else the innermost of all. A wait is better told by its call than
/// by a function that has no name.
PathEntry path_entry_at(const StackTable& stacks, StackId id, Activity activity) {
  std::span<const FrameId> stack = stacks.stack(id);
  PathEntry entry{.function = "[no stack]"};
  if (stack.empty()) return entry;
  const std::string& innermost = stacks.frame(stack.back()).function;
  entry.is_waker_unknown = innermost == offcpu::kUnknownWakerFrame;
  if (stack.size() > 1 && (entry.is_waker_unknown || innermost == offcpu::kQueuedFrame))
    stack = stack.first(stack.size() - 1);
  const auto own = std::find_if(stack.rbegin(), stack.rend(), [&](FrameId frame) {
    return stacks.frame(frame).in_scope && !(is_blocked(activity) && is_nameless(stacks.frame(frame)));
  });
  entry.function = stacks.frame(own == stack.rend() ? stack.back() : *own).function;
  for (const FrameId frame : stack) entry.functions.push_back(stacks.frame(frame).function);
  return entry;
}

/// Adds up parts that come longest first, so that each sum has the stack and step of its longest.
std::vector<PathEntry> summed_path_entries(std::vector<PathEntry> parts) {
  const auto longest_first = [](std::vector<PathEntry>& list) {
    std::ranges::stable_sort(list, std::greater(), &PathEntry::seconds);
  };
  longest_first(parts);
  std::vector<PathEntry> sums;
  std::map<std::tuple<std::string, std::string, Activity, bool>, std::size_t> positions;
  for (PathEntry& part : parts) {
    const auto [position, is_new] =
        positions.try_emplace({part.process, part.function, part.activity, part.is_waker_unknown}, sums.size());
    if (is_new) {
      sums.push_back(std::move(part));
    } else {
      sums[position->second].seconds += part.seconds;
    }
  }
  longest_first(sums);
  return sums;
}

std::vector<PathEntry> path_entries(const Profile& profile, const std::vector<std::string>& labels, double whole) {
  // A compiler has thousands of functions, and each would repeat its command line.
  constexpr double kLeastShare = 0.001;
  std::map<std::tuple<ThreadId, StackId, Activity>, double> weights;
  for (const Sample& sample : profile.critical)
    weights[{sample.thread, sample.stack, is_on_cpu(sample.activity) ? Activity::kUser : sample.activity}] +=
        sample.weight;
  std::vector<PathEntry> parts;
  for (const auto& [key, weight] : weights) {
    const auto [thread, stack, activity] = key;
    PathEntry& part = parts.emplace_back(path_entry_at(profile.stacks, stack, activity));
    part.process = command_line(profile, thread);
    part.step = labels[thread];
    part.activity = activity;
    part.seconds = weight / 1e9;
  }
  std::vector<PathEntry> entries = summed_path_entries(std::move(parts));
  for (PathEntry& entry : entries) {
    if (entry.seconds >= kLeastShare * whole) continue;
    entry.function = kOtherFunctions;
    entry.functions.clear();
  }
  return summed_path_entries(std::move(entries));
}

std::vector<PathStep> path_steps(const Profile& profile, const std::vector<std::string>& labels,
                                 const std::map<std::string, double>& cpu) {
  std::vector<PathStep> steps;
  std::map<std::string_view, std::size_t> positions;
  for (const Sample& sample : profile.critical) {
    const std::string& label = labels[sample.thread];
    const auto [position, is_new] = positions.try_emplace(label, steps.size());
    if (is_new) steps.push_back({label, 0, cpu.contains(label) ? cpu.at(label) : 0});
    steps[position->second].seconds += sample.weight / 1e9;
  }
  return steps;
}

/// Many steps that are too short to name may all run one program, such as `ar`. Empty if none has `least` seconds.
std::string chief_programs(const CriticalPath& path, const std::vector<PathStep>& named, double least) {
  std::map<std::string, double> programs;
  for (const PathStep& step : path.steps) {
    if (std::ranges::count(named, step.label, &PathStep::label) == 0)
      programs[step.label.substr(0, step.label.find(' '))] += step.seconds;
  }
  std::string text;
  for (const auto& [program, seconds] : programs) {
    if (seconds >= least)
      text += (text.empty() ? ", among them " : ", ") + program + " (" +
              figures::percent(100 * seconds / path.seconds, 0) + ")";
  }
  return text;
}

std::string describe_chain(const CriticalPath& path, const std::map<std::string, double>& cpu, bool is_of_requests) {
  constexpr std::size_t kStepsToName = 5;
  constexpr std::size_t kWidestStep = 40;
  constexpr double kNotableShare = 0.1;
  const auto share = [&](double seconds) { return figures::percent(100 * seconds / path.seconds, 0); };
  const std::vector<PathStep> steps = chief_steps(path, kStepsToName);
  std::string text = is_of_requests ? "Their critical paths go through " : "The critical path goes through ";
  double named = 0;
  for (const PathStep& step : steps) {
    text += (named > 0 ? " → " : "") + abridged(step.label, kWidestStep) + " (" + share(step.seconds) + ")";
    named += step.seconds;
  }
  if (path.seconds - named > kNotableShare * path.seconds)
    text += (steps.empty() ? "" : ", and ") + figures::counted(path.steps.size() - steps.size(), "shorter step") +
            chief_programs(path, steps, kNotableShare * path.seconds);
  text += '.';
  const auto& [busiest, busiest_cpu] =
      *std::ranges::max_element(cpu, {}, [](const auto& entry) { return entry.second; });
  const auto on_path = std::ranges::find(path.steps, busiest, &PathStep::label);
  if (!is_of_requests && busiest_cpu > 0 &&
      (on_path == path.steps.end() || on_path->seconds < kNotableShare * busiest_cpu)) {
    text += " " + abridged(busiest, kWidestStep) + " has most CPU time, but is " +
            (on_path == path.steps.end() ? "not" : "hardly") + " on it.";
  }
  if (path.unknown_seconds > kNotableShare * path.seconds)
    text += " For " + share(path.unknown_seconds) + " of it the waker is unknown, and the cause may lie elsewhere.";
  return text;
}

}  // namespace

std::vector<PathStep> chief_steps(const CriticalPath& path, std::size_t count) {
  constexpr double kLeastShare = 0.02;
  std::vector<PathStep> steps = path.steps;
  std::erase_if(steps, [&](const PathStep& step) { return step.seconds < kLeastShare * path.seconds; });
  while (steps.size() > count) steps.erase(std::ranges::min_element(steps, {}, &PathStep::seconds));
  return steps;
}

CriticalPath summarize_path(const Profile& profile, std::span<const ThreadTime> threads) {
  CriticalPath path;
  const bool has_choice = threads.size() > 1;
  for (const Sample& sample : profile.critical) path.seconds += sample.weight / 1e9;
  if (path.seconds <= 0) {
    if (has_choice && profile.origin == Origin::kRecord && profile.wakes.empty() &&
        profile.narrowing == Narrowing::kNone) {
      path.why_absent =
          "Unknown, since no wakers were recorded. They are for a dynamically linked program that `causal record` "
          "starts, without --pid or --rotate.";
    }
    return path;
  }
  const std::vector<std::string> labels = thread_labels(profile);
  std::map<std::string, double> cpu;
  for (const ThreadTime& thread : threads) cpu[thread.label] += to_seconds(cpu_time(thread.usage));
  path.steps = path_steps(profile, labels, cpu);
  path.entries = path_entries(profile, labels, path.seconds);
  for (const PathEntry& entry : path.entries) {
    if (entry.activity == Activity::kRunQueue) path.queued_seconds += entry.seconds;
    if (is_blocked(entry.activity))
      (entry.is_waker_unknown ? path.unknown_seconds : path.waiting_seconds) += entry.seconds;
  }
  const bool is_of_requests = profile.narrowing == Narrowing::kSlowRequests;
  const bool has_names = cpu.size() > 1 || (!cpu.empty() && path.steps.size() > 1);
  if (has_names && profile.narrowing != Narrowing::kSomeStacks)
    path.verdict = describe_chain(path, cpu, is_of_requests);
  return path;
}

}  // namespace causal::report
