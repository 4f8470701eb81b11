#include "report/source_costs.h"

#include <algorithm>

#include "libcausal/profile/view.h"

namespace causal {
namespace {

struct StackCost {
  double cpu = 0;
  double wait = 0;
};

void charge_lines(const StackTable& table, const Stack& stack, const StackCost& cost,
                  std::map<std::string, FileCosts>& files) {
  std::set<LineCost*> lines;  // A set, so that recursion counts once.
  LineCost* owner = nullptr;
  for (const FrameId id : stack) {
    const Frame& frame = table.frame(id);
    if (frame.file.empty() || frame.line <= 0) continue;
    LineCost& line = files[frame.file][frame.line];
    line.functions.insert(frame.function);
    line.in_scope |= frame.in_scope;
    lines.insert(&line);
    if (frame.in_scope || owner == nullptr || !owner->in_scope) owner = &line;
  }
  for (LineCost* line : lines) {
    line->cpu += cost.cpu;
    line->wait += cost.wait;
  }
  if (owner == nullptr) return;
  owner->own_cpu += cost.cpu;
  owner->own_wait += cost.wait;
}

}  // namespace

std::map<std::string, FileCosts> source_costs(const Profile& profile) {
  std::map<StackId, StackCost> by_stack;
  for (const Sample& sample : profile.samples) {
    if (in_view(profile, sample, View::kCpu)) {
      by_stack[sample.stack].cpu += sample.weight;
    } else if (is_off_cpu(sample.activity)) {
      by_stack[sample.stack].wait += sample.weight;
    }
  }
  std::map<std::string, FileCosts> files;
  for (const auto& [stack, cost] : by_stack) charge_lines(profile.stacks, profile.stacks.stack(stack), cost, files);
  for (const Target& target : profile.targets) {
    if (target.kind != TargetKind::kLine || target.file.empty() || target.line <= 0) continue;
    LineCost& line = files[target.file][target.line];
    line.in_scope = true;
    if (!target.function.empty()) line.functions.insert(target.function);
  }
  return files;
}

const TargetResult* result_at(const PointResult& point, const std::string& file, int line) {
  const auto found = std::ranges::find_if(point.lines, [&](const TargetResult& result) {
    return result.target.line == line && result.target.file == file && result.target.refines.empty();
  });
  return found == point.lines.end() ? nullptr : &*found;
}

}  // namespace causal
