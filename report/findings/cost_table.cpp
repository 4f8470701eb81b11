#include "report/findings/cost_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace causal::report {
namespace {

struct Tally {
  double weight = 0;
  std::uint64_t samples = 0;

  void add(const Tally& more) {
    weight += more.weight;
    samples += more.samples;
  }
};

/// Turns tallies into shares of one total.
struct ShareScale {
  double total = 0;
  double effective_samples = 0;  ///< Fewer than were taken, where their weights differ.
  double unit = 1;

  /// Wilson's interval, which holds up near 0 and 100%.
  [[nodiscard]] Share of(const Tally& tally) const {
    constexpr double kZ = 1.96;
    const double share = std::min(tally.weight / total, 1.0);
    const double prior = kZ * kZ / effective_samples;
    const double centre = (share + prior / 2) / (1 + prior);
    const double reach = std::sqrt(prior * share * (1 - share) + prior * prior / 4) / (1 + prior);
    return {tally.weight * unit, tally.samples, 100 * share, 100 * std::max(centre - reach, 0.0),
            100 * std::min(centre + reach, 1.0)};
  }
};

/// Numbers the distinct functions, of which a profile has a frame for each line.
struct FunctionIndex {
  explicit FunctionIndex(const StackTable& stacks) {
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> numbers;
    for (const Frame& frame : stacks.frames()) {
      const auto [entry, is_new] = numbers.try_emplace({frame.function, frame.module}, examples.size());
      if (is_new) examples.push_back(&frame);
      of_frame.push_back(entry->second);
    }
  }

  std::vector<std::uint32_t> of_frame;
  std::vector<const Frame*> examples;
};

/// The indexes of the heaviest tallies.
std::vector<std::size_t> heaviest(const std::vector<Tally>& tallies, std::size_t rows) {
  std::vector<std::size_t> order(tallies.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t index) { return tallies[index].weight <= 0; });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return tallies[index].weight; });
  order.resize(std::min(order.size(), rows));
  return order;
}

/// Bytes belong to the user's code that asked for them, or all would belong to `operator new`.
FrameId owner_of(const StackTable& stacks, const Stack& stack, View view) {
  const auto own = std::find_if(stack.rbegin(), stack.rend(), [&](FrameId id) { return stacks.frame(id).in_scope; });
  return view == View::kAlloc && own != stack.rend() ? *own : stack.back();
}

void rank(const StackTable& stacks, const std::vector<Tally>& by_stack, View view, const ShareScale& scale,
          std::size_t rows, CostTable& table) {
  const FunctionIndex functions(stacks);
  std::vector<Tally> self(functions.examples.size());
  std::vector<Tally> total(self.size());
  std::vector<std::size_t> counted_in(self.size(), by_stack.size());  // So that recursion counts once.
  std::map<std::vector<std::uint32_t>, std::size_t> path_numbers;
  std::vector<Tally> paths;
  std::vector<StackId> path_examples;
  for (StackId id = 0; id < by_stack.size(); ++id) {
    if (by_stack[id].weight <= 0 || stacks.stack(id).empty()) continue;
    std::vector<std::uint32_t> path;
    for (const FrameId frame : stacks.stack(id)) {
      path.push_back(functions.of_frame[frame]);
      if (std::exchange(counted_in[path.back()], id) != id) total[path.back()].add(by_stack[id]);
    }
    self[functions.of_frame[owner_of(stacks, stacks.stack(id), view)]].add(by_stack[id]);
    const auto [entry, is_new] = path_numbers.try_emplace(std::move(path), paths.size());
    if (is_new) {
      paths.emplace_back();
      path_examples.push_back(id);
    }
    paths[entry->second].add(by_stack[id]);
  }

  const auto cost_of = [&](std::size_t index) {
    const Frame& frame = *functions.examples[index];
    return FunctionCost{frame.function, frame.module, scale.of(self[index]), scale.of(total[index])};
  };
  for (const std::size_t index : heaviest(self, rows)) table.by_self.push_back(cost_of(index));
  for (const std::size_t index : heaviest(total, rows)) table.by_total.push_back(cost_of(index));
  for (const std::size_t index : heaviest(paths, rows)) {
    PathCost& path = table.paths.emplace_back(PathCost{.share = scale.of(paths[index])});
    for (const FrameId frame : stacks.stack(path_examples[index]))
      path.functions.push_back(stacks.frame(frame).function);
  }
}

}  // namespace

CostTable tabulate_costs(const Profile& profile, View view, std::size_t rows) {
  const bool is_import = profile.origin == Origin::kImport;
  const bool is_time = !is_import && view != View::kAlloc;
  CostTable table{.unit = is_import ? profile.import_unit : is_time ? "seconds" : "bytes"};
  if (is_import && view == View::kAlloc) return table;

  std::vector<Tally> by_stack(profile.stacks.stacks().size());
  ShareScale scale{.unit = is_time ? to_seconds(Nanoseconds(1)) : 1};
  double squares = 0;
  for (const Sample& sample : profile.samples) {
    if (!in_view(profile, sample, view)) continue;
    by_stack[sample.stack].add({sample.weight, sample.count});
    scale.total += sample.weight;
    table.samples += sample.count;
    squares += doubt_of(sample).of_weight;
  }
  if (scale.total <= 0) return table;
  scale.effective_samples = std::max(1.0, scale.total * scale.total / squares);
  table.total = scale.total * scale.unit;
  rank(profile.stacks, by_stack, view, scale, rows, table);
  return table;
}

}  // namespace causal::report
