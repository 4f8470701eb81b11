#pragma once

#include <algorithm>
#include <vector>

#include "libcausal/base/code_address.h"

namespace causal::symbols {

/// Finds the value of an address among ranges that may overlap.
template <typename Value>
class RangeIndex {
 public:
  struct Entry {
    AddressRange range;
    Value value;
  };

  RangeIndex() = default;
  explicit RangeIndex(std::vector<Entry> entries) : entries_(std::move(entries)) {
    std::stable_sort(entries_.begin(), entries_.end(),
                     [](const Entry& a, const Entry& b) { return a.range.begin < b.range.begin; });
    std::uint64_t reach = 0;
    for (const Entry& entry : entries_) reach_.push_back(reach = std::max(reach, entry.range.end));
  }

  /// Of the entries that hold `address`, the one that begins last and then the one that was given last; or null.
  [[nodiscard]] const Entry* find(std::uint64_t address) const {
    for (std::size_t i = count_up_to(address); i > 0 && reach_[i - 1] > address; --i) {
      if (entries_[i - 1].range.end > address) return &entries_[i - 1];
    }
    return nullptr;
  }

  /// The first entry that begins after `address`, or null.
  [[nodiscard]] const Entry* after(std::uint64_t address) const {
    const std::size_t index = count_up_to(address);
    return index < entries_.size() ? &entries_[index] : nullptr;
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  [[nodiscard]] std::size_t count_up_to(std::uint64_t address) const {
    const auto begins_by_then = [&](const Entry& entry) { return entry.range.begin <= address; };
    return std::partition_point(entries_.begin(), entries_.end(), begins_by_then) - entries_.begin();
  }

  std::vector<Entry> entries_;
  std::vector<std::uint64_t> reach_;  ///< The greatest end among the entries so far.
};

}  // namespace causal::symbols
