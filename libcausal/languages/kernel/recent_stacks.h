#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "libcausal/base/code_address.h"
#include "libcausal/base/units.h"

namespace causal::languages::kernel {

/// The kernel's latest stacks, by the program's frames under which they were seen.
class RecentStacks {
 public:
  using Addresses = std::vector<std::uint64_t>;
  /// The program's frames, innermost first, as far as they are known.
  using Callers = std::vector<CodeAddress>;

  /// Those that two unwinders name alike: up to the first frame of a script or of generated code.
  static Callers callers_in(std::span<const CodeAddress> stack);

  void add(const Callers& callers, int tid, Nanoseconds time, Addresses addresses);
  /// Of the stacks whose callers agree as far as both are known: the thread's own after `begin` and up to `end`, or
  /// else the one that is nearest in time. They hold until the next `add`.
  [[nodiscard]] std::vector<const Addresses*> under(const Callers& callers, int tid, Nanoseconds begin,
                                                    Nanoseconds end) const;

  /// About a second's worth from 64 cores.
  static constexpr std::size_t kCapacity = 1 << 14;

 private:
  struct Seen {
    int tid;
    Addresses addresses;
  };
  using History = std::multimap<Nanoseconds, Seen>;
  using Histories = std::map<Callers, History>;

  [[nodiscard]] std::vector<const History*> agreeing_with(const Callers& callers) const;

  Histories histories_;
  std::deque<std::pair<Histories::iterator, History::iterator>> arrivals_;
};

}  // namespace causal::languages::kernel
