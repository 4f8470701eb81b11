#include "libcausal/languages/kernel/recent_stacks.h"

namespace causal::languages::kernel {
namespace {

constexpr std::uint64_t instruction_of(std::uint64_t site) { return site >> 32; }

}  // namespace

void RecentStacks::add(std::uint64_t site, Nanoseconds time, Addresses addresses) {
  // About a second's worth from 64 cores.
  constexpr std::size_t kMostStacks = 1 << 14;
  if (stacks_.size() == kMostStacks) {
    const Key oldest = stacks_.front().first;
    by_site_.erase(oldest);
    by_instruction_.erase({instruction_of(oldest.first), oldest.second});
    stacks_.pop_front();
  }
  const Addresses* stored = &stacks_.emplace_back(Key(site, time), std::move(addresses)).second;
  by_site_[{site, time}] = stored;
  by_instruction_[{instruction_of(site), time}] = stored;
}

const RecentStacks::Addresses* RecentStacks::nearest(const Index& index, const Key& key) {
  const auto later = index.lower_bound(key);
  const bool has_later = later != index.end() && later->first.first == key.first;
  if (later == index.begin() || std::prev(later)->first.first != key.first) return has_later ? later->second : nullptr;
  const auto earlier = std::prev(later);
  const bool is_later_nearer = has_later && later->first.second - key.second < key.second - earlier->first.second;
  return is_later_nearer ? later->second : earlier->second;
}

std::vector<const RecentStacks::Addresses*> RecentStacks::behind(std::uint64_t site, Nanoseconds begin,
                                                                 Nanoseconds end) const {
  std::vector<const Addresses*> found;
  for (auto entry = by_site_.upper_bound({site, begin}); entry != by_site_.end() && entry->first <= Key(site, end);
       ++entry)
    found.push_back(entry->second);
  if (!found.empty()) return found;
  const Addresses* single = nearest(by_site_, {site, end});
  if (single == nullptr) single = nearest(by_instruction_, {instruction_of(site), end});
  if (single != nullptr) found.push_back(single);
  return found;
}

}  // namespace causal::languages::kernel
