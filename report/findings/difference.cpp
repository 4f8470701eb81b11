#include "report/findings/difference.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace causal::report {
namespace {

/// Caches and clock speed make one run differ from the next by about this share, however many samples there are.
constexpr double kRunToRunSpread = 0.015;
/// How often two runs of the same load may show any change at all.
constexpr double kFalseAlarmRate = 0.01;

std::vector<NameId> renumbering(const std::vector<std::string>& from, const std::vector<std::string>& into) {
  std::vector<NameId> ids;
  ids.reserve(from.size());
  for (const std::string& name : from) ids.push_back(std::ranges::lower_bound(into, name) - into.begin());
  return ids;
}

/// Large for a change that is large both in itself and beside the function's own cost. So the function that was made
/// slower comes before its callers and before a helper that it shares, whose costs rise by no more.
double blame(const Change& change) {
  return change.delta() == 0 ? 0 : change.delta() * change.delta() / (change.before + change.after);
}

/// A chain of callers with one cost is one test, and a function with a handful of samples can never pass.
std::size_t count_tests(const std::vector<FunctionChange>& functions) {
  constexpr double kFewestObservations = 6;
  std::set<std::pair<double, double>> distinct;
  for (const FunctionChange& function : functions) {
    for (const Change& change : {function.self, function.total}) {
      if (change.observations() > kFewestObservations) distinct.emplace(change.before, change.after);
    }
  }
  return std::max<std::size_t>(distinct.size(), 1);
}

}  // namespace

double Change::observations() const { return variance > 0 ? (before + after) * (before + after) / variance : 0; }

bool Change::is_beyond_noise(std::size_t tests) const {
  if (delta() == 0) return false;
  const double drift = kRunToRunSpread * std::max(before, after);
  const double p_value = std::erfc(std::abs(delta()) / std::sqrt(2 * (variance + drift * drift)));
  return p_value * static_cast<double>(tests) < kFalseAlarmRate;
}

Change& Change::operator+=(const Change& other) {
  before += other.before;
  after += other.after;
  variance += other.variance;
  return *this;
}

Difference compare_stacks(const StackView& before, const StackView& after, double scale) {
  Difference difference{.unit = after.unit};
  std::ranges::set_union(before.names, after.names, std::back_inserter(difference.names));
  std::map<std::vector<NameId>, Change> changes;
  const auto add_side = [&](const StackView& side, auto change_of) {
    const std::vector<NameId> ids = renumbering(side.names, difference.names);
    for (WeightedStack stack : side.stacks) {
      for (NameId& name : stack.names) name = ids[name];
      changes[stack.names] += change_of(stack);
      difference.total += change_of(stack);
    }
  };
  add_side(before, [&](const WeightedStack& stack) {
    return Change{stack.weight * scale, 0, stack.variance * scale * scale};
  });
  add_side(after, [](const WeightedStack& stack) { return Change{0, stack.weight, stack.variance}; });
  for (const auto& [names, change] : changes) difference.stacks.push_back({names, change});
  return difference;
}

std::vector<FunctionChange> compare_functions(const Difference& difference) {
  std::vector<FunctionChange> functions(difference.names.size());
  std::vector<const StackChange*> last_counted(functions.size());
  for (const StackChange& stack : difference.stacks) {
    if (!stack.names.empty()) functions[stack.names.back()].self += stack.change;
    for (const NameId name : stack.names) {
      if (std::exchange(last_counted[name], &stack) != &stack) functions[name].total += stack.change;
    }
  }
  for (NameId name = 0; name < functions.size(); ++name) functions[name].name = difference.names[name];
  std::erase_if(functions, [](const FunctionChange& one) { return one.total.before == 0 && one.total.after == 0; });
  const std::size_t tests = count_tests(functions);
  for (FunctionChange& function : functions) {
    function.self_changed = function.self.is_beyond_noise(tests);
    function.total_changed = function.total.is_beyond_noise(tests);
  }
  std::ranges::stable_sort(functions, {}, [](const FunctionChange& one) {
    return std::tuple(!one.changed(), one.changed() && one.main_change().delta() < 0, -blame(one.main_change()),
                      -std::abs(one.self.delta()));
  });
  return functions;
}

}  // namespace causal::report
