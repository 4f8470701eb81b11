#include "experiments/targets/leads.h"

#include <map>

#include "experiments/targets/steps.h"
#include "libcausal/profile/class_names.h"
#include "libcausal/profile/process_matcher.h"

namespace causal::experiments {
namespace {

/// Those of one thread, stack and activity, as one.
std::vector<Sample> summed(std::span<const Sample> samples) {
  std::map<std::tuple<ThreadId, StackId, Activity>, std::size_t> positions;
  std::vector<Sample> sums;
  for (const Sample& sample : samples) {
    const auto [entry, is_new] = positions.try_emplace({sample.thread, sample.stack, sample.activity}, sums.size());
    is_new ? sums.push_back(sample) : add_to(sums[entry->second], sample);
  }
  return sums;
}

bool is_in_code(const StackTable& stacks, const Stack& stack, const Target& target) {
  if (target.kind == TargetKind::kFunction) {
    return std::ranges::any_of(stack, [&](FrameId id) {
      return stacks.frame(id).function == target.function && stacks.frame(id).module == target.module;
    });
  }
  const auto owner = std::find_if(stack.rbegin(), stack.rend(), [&](FrameId id) { return stacks.frame(id).in_scope; });
  return owner != stack.rend() && stacks.frame(*owner).line == target.line && stacks.frame(*owner).file == target.file;
}

/// The positions in `path` of the time that a speedup of the target would shorten.
std::vector<std::size_t> parts_in(const Profile& profile, const std::vector<Sample>& path, const Target& target) {
  std::optional<ProcessMatcher> processes;
  if (is_process_class(target.name)) processes.emplace(target.name.substr(kProcessClass.size()));
  std::vector<std::size_t> parts;
  for (std::size_t index = 0; index < path.size(); ++index) {
    const Sample& sample = path[index];
    if (!is_own_time(sample.activity)) continue;
    const bool belongs = target.kind != TargetKind::kClass
                             ? is_in_code(profile.stacks, profile.stacks.stack(sample.stack), target)
                         : processes ? processes->matches(profile, sample.thread)
                                     : target.name == kDiskWaits && sample.activity == Activity::kDisk;
    if (belongs) parts.push_back(index);
  }
  return parts;
}

struct Contender {
  TargetId target = 0;
  double worth = 0;  ///< Of an answer about such a target.
  std::vector<std::size_t> parts;
  double own_time = 0;
};

}  // namespace

std::vector<Lead> choose_leads(const Profile& profile, std::span<const Sample> pieces,
                               std::span<const Sample> samples) {
  const std::vector<Sample> path = summed(pieces);
  const std::vector<Sample> work = summed(samples);
  std::vector<double> left;
  double length = 0;
  for (const Sample& sample : path) length += left.emplace_back(sample.weight);
  const auto is_process = [](const Target& target) { return is_process_class(target.name); };
  const bool has_steps = std::ranges::any_of(profile.targets, is_process);

  std::vector<Contender> contenders;
  for (TargetId id = 0; id < profile.targets.size(); ++id) {
    const Target& target = profile.targets[id];
    // Among steps, a function is mostly a compiler's, which its users cannot change.
    if (has_steps && target.kind == TargetKind::kFunction) continue;
    contenders.push_back({id, is_one_step(target) ? 1 : kind_weight(target.kind), parts_in(profile, path, target)});
    for (const std::size_t part : parts_in(profile, work, target)) contenders.back().own_time += work[part].weight;
  }
  std::vector<Lead> leads;
  const auto left_in = [&](const Contender& one) {
    double time = 0;
    for (const std::size_t part : one.parts) time += left[part];
    // On a busy machine the path has waits for a core too, which no speedup of a sleep would shorten.
    return std::min(time, one.own_time);
  };
  // Which step comes before what to do within it.
  const auto merit = [&](const Contender& one) {
    const bool must_wait = has_steps && leads.empty() && !is_process(profile.targets[one.target]);
    return must_wait ? 0 : one.worth * left_in(one);
  };
  while (leads.size() < kPodium && !contenders.empty()) {
    const Contender& best = *std::ranges::max_element(contenders, {}, merit);
    if (merit(best) <= 0) break;
    leads.push_back({best.target, left_in(best) / length});
    for (const std::size_t part : best.parts) left[part] = 0;
  }
  return leads;
}

}  // namespace causal::experiments
