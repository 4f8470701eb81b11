#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "libcausal/base/units.h"

namespace causal::languages::kernel {

/// The kernel's stacks by the `site_of` the program's code under which they were seen.
class RecentStacks {
 public:
  using Addresses = std::vector<std::uint64_t>;

  void add(std::uint64_t site, Nanoseconds time, Addresses addresses);
  /// Those of that site from `begin` to `end`; or else its nearest in time; or else the nearest at that instruction.
  /// They hold until the next `add`.
  [[nodiscard]] std::vector<const Addresses*> behind(std::uint64_t site, Nanoseconds begin, Nanoseconds end) const;

 private:
  using Key = std::pair<std::uint64_t, Nanoseconds>;
  using Index = std::map<Key, const Addresses*>;

  static const Addresses* nearest(const Index& index, const Key& key);

  std::deque<std::pair<Key, Addresses>> stacks_;
  Index by_site_;
  Index by_instruction_;
};

}  // namespace causal::languages::kernel
