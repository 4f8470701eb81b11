#include "wallclock/usage/usage_meter.h"

#include <utility>

namespace causal::wallclock {

void UsageMeter::update(const Subject& thread, Nanoseconds now, offcpu::InsertedDelay delay) {
  // A thousand sleepers would otherwise fill the profile.
  constexpr std::chrono::seconds kLongestGap(4);
  Entry& found = entry(thread);
  found.updated = true;
  if (!found.meter.poll()) return;
  found.seen = now;
  found.delay = delay;
  if (found.meter.has_news() || now - found.taken >= kLongestGap) add(found, found.meter.take(now, delay));
}

void UsageMeter::end(const Subject& thread, Nanoseconds time, const protocol::ThreadEnd& totals) {
  Entry& found = entry(thread);
  add(found, found.meter.take(time, totals));
  entries_.erase(thread.tid);
}

void UsageMeter::publish(Nanoseconds now, std::vector<Usage>& usage) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    Entry& found = next->second;
    if (std::exchange(found.updated, false)) {
      ++next;
      continue;
    }
    if (found.seen > found.taken) add(found, found.meter.take(found.seen, found.delay));
    next = entries_.erase(next);
  }
  if (throttle_) throttle_->apportion(taken_, now);
  usage.insert(usage.end(), taken_.begin(), taken_.end());
  taken_.clear();
}

UsageMeter::Entry& UsageMeter::entry(const Subject& thread) {
  if (!throttle_) throttle_.emplace(thread.pid, thread.started);
  Entry& found = entries_.try_emplace(thread.tid, thread).first->second;
  found.id = thread.id;
  return found;
}

void UsageMeter::add(Entry& entry, Usage usage) {
  usage.thread = entry.id;
  entry.taken = usage.time;
  taken_.push_back(usage);
}

}  // namespace causal::wallclock
