#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "libcausal/base/code_address.h"
#include "libcausal/protocol/name_table.h"

namespace causal::symbols {

/// What was worked out for recent stacks of addresses: most samples repeat one. They are told apart by a 64-bit hash.
template <class Value>
class StackMemo {
 public:
  /// The reference holds until the next call.
  template <class Compute>
  const Value& get(std::span<const CodeAddress> stack, Compute compute) {
    constexpr std::size_t kMostStacks = 1 << 11;
    std::uint64_t key = stack.size();
    for (const CodeAddress address : stack) key = protocol::mix(key, address);
    if (const auto found = values_.find(key); found != values_.end()) return found->second;
    if (values_.size() == kMostStacks) clear();
    return values_.emplace(key, compute()).first->second;
  }

  void clear() { values_.clear(); }

 private:
  boost::unordered_flat_map<std::uint64_t, Value> values_;
};

}  // namespace causal::symbols
