#include "report/findings/source_costs.h"

#include <algorithm>
#include <utility>

#include "libcausal/base/figures.h"
#include "libcausal/profile/view.h"

namespace causal::report {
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

std::string describe_weight(const Profile& profile, double weight) {
  if (weight <= 0) return "";
  return profile.origin == Origin::kImport ? figures::amount(weight) : figures::duration(weight * 1e-9);
}

std::set<int> with_context(const std::set<int>& numbers, std::size_t file_length) {
  constexpr int kContextLines = 3;
  // A longer interval with no samples is skipped.
  constexpr int kLongestQuietGap = 40;
  std::set<int> shown = numbers;
  int previous = -kLongestQuietGap;
  for (const int number : numbers) {
    if (std::cmp_greater(number, file_length)) break;
    const int first = number - previous <= kLongestQuietGap ? previous : number - kContextLines;
    const int last = std::min(number + kContextLines, static_cast<int>(file_length));
    for (int line = std::max(first, 1); line <= last; ++line) shown.insert(line);
    previous = number;
  }
  return shown;
}

std::string expand_tabs(const std::string& line) {
  constexpr std::size_t kTabStop = 4;
  std::string text;
  for (const char byte : line) {
    text.append(byte == '\t' ? kTabStop - text.size() % kTabStop : 1, byte == '\t' ? ' ' : byte);
  }
  return text;
}

}  // namespace causal::report
