#include "report/html/flame_graph.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "report/findings/wait_graph.h"
#include "report/findings/weight_text.h"
#include "report/html/flame_svg.h"

namespace causal::report {
namespace {

enum State : std::uint8_t { kRunning, kQueued, kBlocked, kIdle, kStates };
using StateWeights = std::array<double, kStates>;

double sum_of(const StateWeights& weights) {
  return weights[kRunning] + weights[kQueued] + weights[kBlocked] + weights[kIdle];
}

/// A view's stacks, each with its weight by state.
struct StateStacks {
  StackView view;                     ///< Its weights are the widths to draw.
  std::vector<StateWeights> weights;  ///< For each stack.
  double folded = 0;                  ///< The weight under the last name, which stands for idle waits.
};

State state_of(const Profile& profile, const Sample& sample, bool is_idle) {
  if (profile.origin == Origin::kImport || !is_off_cpu(sample.activity)) return kRunning;
  return sample.activity == Activity::kRunQueue ? kQueued : is_idle ? kIdle : kBlocked;
}

/// Names are numbered by the profile's tables, so they are the same in each.
std::array<StackView, kStates> fold_by_state(Profile& profile, View view) {
  const bool has_waits = in_view(Activity::kLock, view);
  const std::vector<bool> idle = has_waits ? idle_samples(profile) : std::vector<bool>(profile.samples.size());
  std::array<std::vector<Sample>, kStates> samples;
  for (std::size_t index = 0; index < idle.size(); ++index)
    samples[state_of(profile, profile.samples[index], idle[index])].push_back(profile.samples[index]);
  std::array<StackView, kStates> views;
  for (int state = 0; state < kStates; ++state) {
    profile.samples = std::move(samples[state]);
    if (state == kRunning || !profile.samples.empty()) views[state] = fold_stacks(profile, view);
  }
  return views;
}

StateStacks stacks_by_state(Profile& profile, View view, bool reverse) {
  // Enough for the frame's name to be read.
  constexpr double kFoldedWidth = 0.05;
  std::array<StackView, kStates> views = fold_by_state(profile, view);
  const double busy = views[kRunning].total + views[kQueued].total + views[kBlocked].total;
  StateStacks result{{.names = std::move(views[kRunning].names),
                      .unit = views[kRunning].unit,
                      .total = busy + views[kIdle].total,
                      .view = view}};
  result.folded = busy > 0 ? views[kIdle].total : 0;
  const auto fold = static_cast<NameId>(result.view.names.size());
  result.view.names.emplace_back("[idle]");
  std::map<std::vector<NameId>, StateWeights> merged;
  for (int state = 0; state < kStates; ++state) {
    for (WeightedStack& stack : views[state].stacks) {
      if (reverse) std::ranges::reverse(stack.names);
      if (state == kIdle && result.folded > 0) stack.names.insert(stack.names.begin(), fold);
      merged[std::move(stack.names)][state] += stack.weight;
    }
  }
  const double shrink = result.folded > 0 ? std::min(1.0, kFoldedWidth * busy / result.folded) : 1;
  for (const auto& [names, weights] : merged) {
    result.view.stacks.push_back({names, sum_of(weights) * (weights[kIdle] > 0 ? shrink : 1)});
    result.weights.push_back(weights);
  }
  return result;
}

/// Tells the kernel's frames by their names. One that the program has too is the kernel's if the kernel called it.
class KernelNames {
 public:
  KernelNames(const StackTable& stacks, const std::vector<std::string>& names) : names_(names) {
    for (const Frame& frame : stacks.frames()) (frame.module == kKernelModule ? kernel_ : user_).insert(frame.function);
  }

  [[nodiscard]] bool empty() const { return kernel_.empty(); }

  [[nodiscard]] bool holds(const std::vector<NameId>& stack, std::size_t index, bool is_reversed) const {
    if (!kernel_.contains(names_[stack[index]])) return false;
    const auto is_only_kernel = [&](NameId name) {
      return kernel_.contains(names_[name]) && !user_.contains(names_[name]);
    };
    const auto frame = stack.begin() + static_cast<std::ptrdiff_t>(index);
    return is_reversed ? std::any_of(frame, stack.end(), is_only_kernel)
                       : std::any_of(stack.begin(), frame + 1, is_only_kernel);
  }

 private:
  const std::vector<std::string>& names_;
  std::set<std::string_view> kernel_;
  std::set<std::string_view> user_;
};

/// By what most of its time was. assets/explorer_flame.js colours the page's frames by the same rule.
std::string frame_family(const StateWeights& weights, View view) {
  constexpr std::array kFamilies{"warm", "queued", "cool", "idle"};
  return view == View::kAlloc ? "green" : kFamilies.at(std::ranges::max_element(weights) - weights.begin());
}

/// A function has the same shade in every graph.
std::string frame_shade(const std::string& name) {
  constexpr unsigned kShades = 3;
  unsigned sum = 0;
  for (const char letter : name) sum += static_cast<unsigned char>(letter);
  return " shade" + std::to_string(sum % kShades);
}

std::string states_text(const StateWeights& weights) {
  constexpr std::array kNames{"running", "waiting for a core", "blocked", "idle"};
  std::string text;
  for (int state = 0; state < kStates; ++state) {
    if (weights[state] > 0)
      text += (text.empty() ? "; " : ", ") + share_text(weights[state], sum_of(weights)) + " " + kNames[state];
  }
  return text;
}

std::string flame_subtitle(const StateStacks& stacks, bool has_waits, bool has_kernel, bool reverse) {
  std::string text = weight_text(stacks.view.total, stacks.view.unit) + " in all. ";
  if (has_waits) text += "Orange mostly runs, blue is blocked, yellow waits for a core. ";
  if (has_kernel) text += "Dark frames are the kernel's. ";
  if (stacks.folded > 0) text += "[idle] folds " + weight_text(stacks.folded, stacks.view.unit) + " away. ";
  if (reverse) text += "Innermost functions first, then their callers. ";
  return text + (has_waits ? "Click a frame to zoom." : "Click a frame to zoom, or use the arrow keys and Enter.");
}

}  // namespace

std::string flame_document(Profile profile, View view, const FlameOptions& options) {
  const bool has_waits = profile.origin != Origin::kImport && in_view(Activity::kLock, view);
  const StateStacks stacks = stacks_by_state(profile, view, options.reverse);
  const std::vector<std::string>& names = stacks.view.names;
  const KernelNames kernel(profile.stacks, names);
  const auto figure = [&](double weight) {
    return weight_text(weight, stacks.view.unit) + " (" + share_text(weight, stacks.view.total) + ")";
  };
  const auto look = [&](const CallNode& node) {
    StateWeights weights{};
    for (std::size_t index = node.first; index < node.last; ++index)
      std::ranges::transform(weights, stacks.weights[index], weights.begin(), std::plus());
    const double total = sum_of(weights);
    const std::string states = has_waits ? states_text(weights) : "";
    if (node.depth == 0) return FrameLook{"total " + figure(total) + states, "plain"};
    // Reversed, the first row is where the time was spent, and the rest are callers.
    const std::vector<NameId>& first = stacks.view.stacks[node.first].names;
    const std::size_t innermost = first.front() + 1 == names.size() ? 2 : 1;
    const double self = options.reverse ? (node.depth == innermost ? total : 0)
                                        : (first.size() == node.depth ? sum_of(stacks.weights[node.first]) : 0);
    const bool is_kernel = kernel.holds(first, node.depth - 1, options.reverse);
    return FrameLook{
        (is_kernel ? "in the kernel, total " : "total ") + figure(total) + ", self " + figure(self) + states,
        frame_family(weights, view) + (is_kernel ? " kernel" : frame_shade(names[node.name])),
        stacks.folded > 0 ? std::optional(total / stacks.view.total) : std::nullopt};
  };
  return draw_flame(
      {names, stacks.view.stacks, flame_subtitle(stacks, has_waits, !kernel.empty(), options.reverse), look}, options);
}

}  // namespace causal::report
