#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "libcausal/protocol/ledger.h"
#include "libcausal/protocol/name_table.h"
#include "libcausal/protocol/share_table.h"

namespace causal::runtime {

using protocol::ShareTable;

/// The share of a segment's first sampling period that is in the target.
///
/// Segments that start alike may do different work, as a pool's tasks or a server's requests do, and then mostly differ
/// in length. So there is a share for each class of lengths, and the right one is known only at the period's end.
class FirstPeriod {
 public:
  /// Never 0.
  static std::uint8_t class_of(protocol::Nanos length) {
    // Shorter segments differ in length by chance more than by their work.
    constexpr protocol::Nanos kShortest = 4 * protocol::kMicrosecond;
    return static_cast<std::uint8_t>(std::bit_width<std::uint64_t>(std::max(length, kShortest)));
  }

  /// `key` is that of the share over all lengths.
  static void learn(ShareTable& shares, std::uint64_t key, std::uint8_t length_class, bool hit, float weight) {
    shares.learn(protocol::mix(key, length_class), hit ? 1 : 0, weight);
    // A peak that chance made fades.
    if (shares.find(peak_of(key)).known) shares.learn(peak_of(key), shares.find(key).value, weight);
  }

  void begin(const ShareTable& shares, std::uint64_t key) {
    key_ = key;
    usual_ = shares.find(key).value;
    in_advance_ = usual_ > 0 ? std::max(usual_, shares.find(peak_of(key)).value) : 0;
  }

  /// What it earns by as it goes. Too much only slows the run, and is given back. Too little lets others overtake.
  [[nodiscard]] float in_advance() const { return in_advance_; }

  /// Returns the time in the target that was not earned in advance. Negative for an excess.
  float end(ShareTable& shares, protocol::Nanos length) const {
    // Credit that comes this much later than it was earned can change the order of events.
    constexpr float kLargeLump = 50 * protocol::kMicrosecond;
    if (usual_ == 0) return 0;
    const ShareTable::Share of_class = shares.find(protocol::mix(key_, class_of(length)));
    const float share = of_class.known ? of_class.value : usual_;
    const auto time = static_cast<float>(length);
    if ((share - usual_) * time > kLargeLump) shares.learn(peak_of(key_), share, ShareTable::kMemory);
    return (share - in_advance_) * time;
  }

 private:
  static std::uint64_t peak_of(std::uint64_t key) { return protocol::mix(key, 0); }

  std::uint64_t key_;
  float usual_;
  float in_advance_;
};

}  // namespace causal::runtime
