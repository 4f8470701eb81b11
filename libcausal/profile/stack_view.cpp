#include "libcausal/profile/stack_view.h"

#include <algorithm>
#include <unordered_map>

#include "libcausal/profile/process_names.h"

namespace causal::inline profile {
namespace {

void add_weight(WeightedStack& into, const WeightedStack& part) {
  into.weight += part.weight;
  into.count += part.count;
  into.variance += part.variance;
}

/// Numbers a profile's function and thread names in alphabetical order.
class NameIndex {
 public:
  explicit NameIndex(const Profile& profile) : roots_(stack_roots(profile)) {
    for (const Frame& frame : profile.stacks.frames()) ids_.try_emplace(frame.function);
    for (const std::string& root : roots_) ids_.try_emplace(root);
    for (const auto& [name, id] : ids_) names_.emplace_back(name);
    std::ranges::sort(names_);
    for (NameId id = 0; id < names_.size(); ++id) ids_.at(names_[id]) = id;
    for (const Frame& frame : profile.stacks.frames()) of_frame_.push_back(ids_.at(frame.function));
  }

  [[nodiscard]] std::vector<NameId> name(ThreadId thread, const Stack& stack) const {
    std::vector<NameId> names;
    names.reserve(stack.size() + 1);
    if (!roots_[thread].empty()) names.push_back(ids_.at(roots_[thread]));
    for (const FrameId frame : stack) names.push_back(of_frame_[frame]);
    return names;
  }

  std::vector<std::string> take_names() { return std::move(names_); }

 private:
  std::vector<std::string> roots_;
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<std::string> names_;
  std::vector<NameId> of_frame_;
};

void sort_and_combine(std::vector<WeightedStack>& stacks) {
  std::ranges::stable_sort(stacks, {}, &WeightedStack::names);
  std::vector<WeightedStack> distinct;
  for (WeightedStack& stack : stacks) {
    if (!distinct.empty() && distinct.back().names == stack.names) {
      add_weight(distinct.back(), stack);
    } else {
      distinct.push_back(std::move(stack));
    }
  }
  stacks = std::move(distinct);
}

}  // namespace

StackView reversed(StackView view) {
  for (WeightedStack& stack : view.stacks) std::ranges::reverse(stack.names);
  sort_and_combine(view.stacks);
  return view;
}

ViewUnit view_unit(const Profile& profile, View view) {
  if (profile.origin == Origin::kImport) return {profile.import_unit};
  return view == View::kAlloc ? ViewUnit{kBytes} : ViewUnit{kMicroseconds, 1000};
}

StackView fold_stacks(const Profile& profile, View view) {
  StackView result{.view = view};
  const ViewUnit unit = view_unit(profile, view);
  result.unit = unit.name;

  NameIndex index(profile);
  std::unordered_map<std::uint64_t, std::size_t> by_thread_and_stack;
  for (const Sample& sample : profile.samples) {
    if (!in_view(profile, sample, view)) continue;
    const auto [entry, is_new] =
        by_thread_and_stack.try_emplace(std::uint64_t{sample.thread} << 32 | sample.stack, result.stacks.size());
    if (is_new) result.stacks.push_back({index.name(sample.thread, profile.stacks.stack(sample.stack))});
    const double weight = sample.weight / unit.divisor;
    const double count = sample.count;
    const double variance = doubt_of(sample).of_weight / (unit.divisor * unit.divisor);
    add_weight(result.stacks[entry->second], {{}, weight, count, variance});
    result.total += weight;
  }
  sort_and_combine(result.stacks);
  result.names = index.take_names();
  return result;
}

}  // namespace causal::profile
