#include "experiments/verdicts/coverage.h"

#include <algorithm>
#include <map>

#include "libcausal/profile/class_names.h"
#include "libcausal/profile/process_matcher.h"

namespace causal::experiments {
namespace {

bool is_in(const Frame& frame, const Target& target) {
  if (target.kind == TargetKind::kLine) return frame.line == target.line && frame.file == target.file;
  return target.kind == TargetKind::kFunction && frame.function == target.function;
}

using Matchers = std::map<const Target*, ProcessMatcher>;

bool is_in_class(const Profile& profile, const Sample& sample, const Target& target, Matchers& matchers) {
  if (is_process_class(target.name))
    return matchers.try_emplace(&target, target.name.substr(kProcessClass.size()))
        .first->second.matches(profile, sample.thread);
  if (target.name == kDiskWaits) return sample.activity == Activity::kDisk;
  return target.name.starts_with(kThreadClass) &&
         matches_thread(target.name.substr(kThreadClass.size()), profile.threads[sample.thread].name);
}

}  // namespace

std::optional<Coverage> measure_coverage(const Profile& profile, const std::vector<const Target*>& tried) {
  const StackTable& stacks = profile.stacks;
  std::vector<bool> frame_is_tried;
  for (const Frame& frame : stacks.frames())
    frame_is_tried.push_back(std::ranges::any_of(tried, [&](const Target* target) { return is_in(frame, *target); }));
  // That a whole thread was tried says nothing of which of its code matters.
  const bool has_code = std::ranges::count(frame_is_tried, true) > 0;
  Matchers matchers;
  double all = 0;
  double covered = 0;
  std::map<std::string_view, double> left_out;
  for (const Sample& sample : profile.samples) {
    if (!is_on_cpu(sample.activity) && sample.activity != Activity::kDisk) continue;
    all += sample.weight;
    const Stack& stack = stacks.stack(sample.stack);
    const auto has_class = [&](const Target* target) {
      return target->kind == TargetKind::kClass && (!has_code || !target->name.starts_with(kThreadClass)) &&
             is_in_class(profile, sample, *target, matchers);
    };
    if (std::ranges::any_of(stack, [&](FrameId id) { return frame_is_tried[id]; }) ||
        std::ranges::any_of(tried, has_class)) {
      covered += sample.weight;
    } else if (!stack.empty()) {
      const auto own =
          std::find_if(stack.rbegin(), stack.rend(), [&](FrameId id) { return stacks.frame(id).in_scope; });
      left_out[stacks.frame(own == stack.rend() ? stack.back() : *own).function] += sample.weight;
    }
  }
  if (all <= 0) return std::nullopt;
  Coverage coverage{.share = covered / all};
  for (const auto& [function, time] : left_out) {
    if (time / all > coverage.left_out_share) coverage = {coverage.share, std::string(function), time / all};
  }
  return coverage;
}

}  // namespace causal::experiments
