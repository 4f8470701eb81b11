#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::offcpu {

/// The kernel's id, which all entries of a thread have in common. An entry that threads share gets a negative one.
inline int tid_of(const Profile& profile, ThreadId thread) {
  const int tid = profile.threads[thread].tid;
  return tid > 0 ? tid : -1 - static_cast<int>(thread);
}

/// Events by thread, in the order of their member `kTime`.
template <class Event, Nanoseconds Event::*kTime>
class ThreadIndex {
 public:
  using Events = std::span<const Event* const>;

  /// `tid_for(event)` is 0 to leave it out. The events must outlive this.
  ThreadIndex(const std::vector<Event>& events, auto tid_for) {
    for (const Event& event : events) {
      if (const int tid = tid_for(event); tid != 0) by_tid_[tid].push_back(&event);
    }
    for (auto& [tid, own] : by_tid_) std::ranges::stable_sort(own, {}, kTime);
  }

  [[nodiscard]] Events of(int tid) const {
    const auto found = by_tid_.find(tid);
    return found == by_tid_.end() ? Events() : Events(found->second);
  }

  [[nodiscard]] Events before(int tid, Nanoseconds time) const {
    const Events all = of(tid);
    return {all.begin(), std::ranges::lower_bound(all, time, {}, kTime)};
  }

  [[nodiscard]] Events since(int tid, Nanoseconds time) const { return of(tid).subspan(before(tid, time).size()); }

  [[nodiscard]] Events between(int tid, Nanoseconds from, Nanoseconds to) const {
    const Events later = since(tid, from);
    return {later.begin(), std::ranges::lower_bound(later, to, {}, kTime)};
  }

 private:
  std::unordered_map<int, std::vector<const Event*>> by_tid_;
};

}  // namespace causal::offcpu
