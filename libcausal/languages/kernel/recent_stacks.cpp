#include "libcausal/languages/kernel/recent_stacks.h"

#include <algorithm>

namespace causal::languages::kernel {

RecentStacks::Callers RecentStacks::callers_in(std::span<const CodeAddress> stack) {
  return {stack.begin(), std::ranges::find_if(stack, [](CodeAddress frame) {
            return module_of(frame) == kNoModule || module_of(frame) >= kFirstLanguageModule;
          })};
}

void RecentStacks::add(const Callers& callers, int tid, Nanoseconds time, Addresses addresses) {
  if (callers.empty()) return;
  if (arrivals_.size() == kCapacity) {
    const auto [history, oldest] = arrivals_.front();
    history->second.erase(oldest);
    if (history->second.empty()) histories_.erase(history);
    arrivals_.pop_front();
  }
  const auto history = histories_.try_emplace(callers).first;
  arrivals_.emplace_back(history, history->second.emplace(time, Seen{tid, std::move(addresses)}));
}

std::vector<const RecentStacks::History*> RecentStacks::agreeing_with(const Callers& callers) const {
  std::vector<const History*> found;
  Callers inner;
  for (const CodeAddress frame : callers) {
    if (const auto shorter = histories_.find(inner); shorter != histories_.end()) found.push_back(&shorter->second);
    inner.push_back(frame);
  }
  for (auto longer = histories_.lower_bound(callers); !callers.empty() && longer != histories_.end(); ++longer) {
    if (std::ranges::mismatch(callers, longer->first).in1 != callers.end()) break;
    found.push_back(&longer->second);
  }
  return found;
}

std::vector<const RecentStacks::Addresses*> RecentStacks::under(const Callers& callers, int tid, Nanoseconds begin,
                                                                Nanoseconds end) const {
  std::vector<const Addresses*> own;
  const History::value_type* nearest = nullptr;
  const auto consider = [&](const History::value_type& entry) {
    if (nearest == nullptr || abs(entry.first - end) < abs(nearest->first - end)) nearest = &entry;
  };
  for (const History* history : agreeing_with(callers)) {
    const auto later = history->upper_bound(end);
    for (auto entry = history->upper_bound(std::min(begin, end)); entry != later; ++entry) {
      if (entry->second.tid == tid) own.push_back(&entry->second.addresses);
    }
    if (later != history->end()) consider(*later);
    if (later != history->begin()) consider(*std::prev(later));
  }
  if (own.empty() && nearest != nullptr) return {&nearest->second.addresses};
  return own;
}

}  // namespace causal::languages::kernel
