#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace causal::protocol {

/// For each key, the share of recent samples that were in the target. All zeros is its first state.
/// Threads may share one without a lock: a race spoils one share for a few samples.
template <std::uint32_t Size>
class ShareTable {
 public:
  [[nodiscard]] std::optional<float> find(std::uint64_t key) const {
    const Entry entry = entries_[key % Size];
    const bool is_sound = entry.check == check_of(key) && entry.share >= 0 && entry.share <= 1;
    return is_sound ? std::optional(entry.share) : std::nullopt;
  }

  /// `weight` is above zero. Older samples fade once the weights add up to `memory`.
  void learn(std::uint64_t key, bool in_target, float weight, float memory) {
    Entry entry = find(key) ? entries_[key % Size] : Entry{check_of(key), 0, 0};
    entry.weight = std::max(weight, std::min(entry.weight + weight, memory));
    entry.share = std::clamp(entry.share + ((in_target ? 1.0F : 0.0F) - entry.share) * weight / entry.weight, 0.F, 1.F);
    entries_[key % Size] = entry;
  }

 private:
  struct Entry {
    std::uint32_t check;
    float share;
    float weight;
  };

  static std::uint32_t check_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32) | 1; }

  Entry entries_[Size];
};

/// What all threads have learnt, for those that have no samples of their own yet.
using CommonShares = ShareTable<1 << 15>;

}  // namespace causal::protocol
