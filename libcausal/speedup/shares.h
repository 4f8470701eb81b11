// How much of a thread's time is in the target, between its samples.
//
// A thread may meet others a hundred times between two samples, and must have paused before each meeting. So its life
// is cut into segments at its calls, and each segment is taken to be like the sampled ones of its kind.
#pragma once

#include <bit>
#include <optional>

#include "libcausal/protocol/name_table.h"
#include "libcausal/protocol/share_table.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// Pieces of time that are likely to run the same code.
struct Kind {
  std::uint64_t exact = 0;
  std::uint64_t family = 0;  ///< Stands in until the exact kind has a sample.

  /// A whole segment. A pool's tasks all begin at one place, but mostly differ in where they end or in length.
  static Kind of_segment(std::uint64_t start, std::uint64_t end, Nanos length) {
    const std::uint64_t family = protocol::mix(protocol::mix(1, start), end);
    return {protocol::mix(family, 1 + std::bit_width<std::uint64_t>(length / kShortestLengthClass)), family};
  }

  /// The first sampling period of a segment that goes on, and the rest of it.
  static Kind of_head(std::uint64_t start) { return {protocol::mix(2, start), protocol::mix(3, start)}; }
  static Kind of_tail(std::uint64_t start) { return {protocol::mix(4, start), protocol::mix(3, start)}; }

  /// The CPU time within a call.
  static Kind of_call(std::uint64_t site) { return {protocol::mix(5, site), 0}; }
};

/// One thread's shares. All zeros is its first state.
class Shares {
 public:
  /// What follows is about `target`. If that `is_whole` thread, no sample is needed, and a brief thread has none.
  void aim(std::uint64_t target, protocol::CommonShares& common, bool is_whole = false) {
    is_whole_ = is_whole;
    target_ = protocol::mix(0, target);
    common_ = &common;
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] std::optional<float> find_exact(Kind kind) const { return find_key(kind.exact); }

  [[nodiscard]] std::optional<float> find(Kind kind) const {
    if (const auto share = find_key(kind.exact)) return share;
    if (const auto share = find_key(kind.family)) return share;
    return find_key(kStrangers);
  }

  /// `weight` is in sampling periods.
  void learn(Kind kind, bool in_target, float weight) {
    if (weight <= 0) return;
    if (kind.family != 0) {
      // Kinds that no sample has met are most like those that a sample has just met for the first time.
      if (!find_key(kind.family)) learn_key(kStrangers, in_target, weight);
      learn_key(kind.family, in_target, weight);
    }
    learn_key(kind.exact, in_target, weight);
  }

 private:
  static constexpr std::uint64_t kStrangers = 1;

  [[nodiscard]] std::optional<float> find_key(std::uint64_t key) const {
    if (is_whole_) return 1;
    key = protocol::mix(target_, key);
    const std::optional<float> share = own_.find(key);
    return share ? share : common_->find(key);
  }

  void learn_key(std::uint64_t key, bool in_target, float weight) {
    key = protocol::mix(target_, key);
    own_.learn(key, in_target, weight, kShareMemory);
    common_->learn(key, in_target, weight, kShareMemory);
  }

  std::uint64_t target_;
  bool is_whole_;
  protocol::CommonShares* common_;
  protocol::ShareTable<2048> own_;
};

}  // namespace causal::speedup
