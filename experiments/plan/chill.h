#pragma once

#include <algorithm>
#include <map>

namespace causal::experiments {

/// How much longer a program's own running takes in control windows than in plain ones. Caches cool during the pauses:
/// with those for a speedup of 90%, a database's code can take twice as long. Its waits for a disk do not, and would
/// seem to matter half as much, so pauses are shortened to match.
///
/// That is right only for a target that is a wait. Code cools unevenly, and the self-check must see how much.
class Chill {
 public:
  /// CPU time less pauses, and the visits that it led to.
  struct Running {
    double seconds = 0;
    double visits = 0;
  };

  void observe(int speedup, Running plain, Running control) {
    for (auto [sum, more] : {std::pair(&seen_[speedup].first, plain), {&seen_[speedup].second, control}})
      *sum = {kKept * sum->seconds + more.seconds, kKept * sum->visits + more.visits};
  }

  /// 0 until it is known.
  [[nodiscard]] double at(int speedup) const {
    const auto found = seen_.find(speedup);
    if (found == seen_.end()) return 0;
    const auto& [plain, control] = found->second;
    const double divisor = plain.seconds * control.visits;
    return divisor > 0 ? std::max(0.0, control.seconds * plain.visits / divisor - 1) : 0;
  }

 private:
  /// Shorter pauses cool less, so the figure must follow.
  static constexpr double kKept = 0.75;

  std::map<int, std::pair<Running, Running>> seen_;
};

}  // namespace causal::experiments
