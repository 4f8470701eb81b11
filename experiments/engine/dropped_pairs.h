#pragma once

#include <map>
#include <string>

#include "libcausal/profile/profile.h"

namespace causal::experiments {

/// Counts the pairs that were begun and are in no result, by cause.
class DroppedPairs {
 public:
  enum class Cause : std::uint8_t { kStall, kLapse, kOverBudget, kCoarse, kUnsettled, kNewCode };

  void drop(Cause cause) { ++dropped_[cause], ++begun_; }
  /// It may supersede earlier ones.
  void keep(const Pair& pair);

  [[nodiscard]] std::size_t count(Cause cause) const { return dropped_.contains(cause) ? dropped_.at(cause) : 0; }
  /// Of those that were begun.
  [[nodiscard]] double share() const;
  /// Empty if none was dropped.
  [[nodiscard]] std::string explain() const;

 private:
  struct Kept {
    std::pair<int, int> generation;
    std::size_t pairs = 0;
  };

  [[nodiscard]] std::size_t total() const;

  std::size_t begun_ = 0;
  std::map<Cause, std::size_t> dropped_;
  std::map<TargetId, Kept> kept_;
};

}  // namespace causal::experiments
