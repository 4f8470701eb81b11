#pragma once

#include <algorithm>
#include <cstdint>

namespace causal::protocol {

/// For each kind of segment, the share of its time that recent samples found in the target.
///
/// A segment is what a thread does between two synchronisations, and its kind is where it starts. Most are shorter
/// than the time between samples, so each earns credit by its kind's share and not by the luck of being sampled.
class ShareTable {
 public:
  struct Share {
    float value = 0;
    bool known = false;
  };

  [[nodiscard]] Share find(std::uint64_t key) const {
    const Entry& entry = entries_[key % kSize];
    return entry.check == check_of(key) ? Share{entry.share, true} : Share{};
  }

  /// Long enough to smooth out sampling, and about one window, so that one window's errors are not the next one's.
  static constexpr float kMemory = 24;

  /// `weight` and `memory` are in sampling periods.
  void learn(std::uint64_t key, float in_target, float weight, float memory = kMemory) {
    Entry& entry = entries_[key % kSize];
    if (entry.check != check_of(key)) entry = {check_of(key), 0, 0};
    weight = std::clamp(weight, kLeastWeight, memory);
    entry.weight = std::min(entry.weight + weight, memory);
    entry.share += (in_target - entry.share) * weight / entry.weight;
  }

 private:
  static constexpr std::uint32_t kSize = 1024;
  static constexpr float kLeastWeight = 1e-3F;

  struct Entry {
    std::uint32_t check;
    float share;
    float weight;
  };

  static std::uint32_t check_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32) | 1; }

  Entry entries_[kSize];
};

}  // namespace causal::protocol
