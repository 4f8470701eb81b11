#include "experiments/engine/dropped_pairs.h"

#include "libcausal/base/figures.h"

namespace causal::experiments {
namespace {

/// In the order of `Cause`.
constexpr const char* kCauses[] = {
    "as progress stalled (give it a steadier load)",
    "as the profiler was held up (leave it a core)",
    "as too long for --max-slowdown (raise it, lower --speedup, or use a more frequent point)",
    "for later ones with finer ticks",
    "for later ones that let a queue settle",
    "as the target was being compiled or loaded (add --warmup)",
};

}  // namespace

void DroppedPairs::keep(const Pair& pair) {
  ++begun_;
  Kept& kept = kept_[pair.target];
  if (pair.generation() > kept.generation && kept.pairs > 0)
    dropped_[pair.grain > kept.generation.first ? Cause::kCoarse : Cause::kUnsettled] += std::exchange(kept.pairs, 0);
  kept = {pair.generation(), kept.pairs + 1};
}

std::size_t DroppedPairs::total() const {
  std::size_t total = 0;
  for (const auto& [cause, count] : dropped_) total += count;
  return total;
}

double DroppedPairs::share() const {
  return begun_ == 0 ? 0 : static_cast<double>(total()) / static_cast<double>(begun_);
}

std::string DroppedPairs::explain() const {
  std::string causes;
  for (const auto& [cause, count] : dropped_)
    causes += (causes.empty() ? "" : "; ") + std::to_string(count) + ' ' + kCauses[static_cast<int>(cause)];
  if (causes.empty()) return "";
  return "dropped " + std::to_string(total()) + " of " + figures::counted(begun_, "pair") + ": " + causes + ".";
}

}  // namespace causal::experiments
