#include "libcausal/process/signal_matcher.h"

#include <utility>

namespace causal::process {

void SignalMatcher::see(int number, Nanoseconds now) {
  Sightings& seen = live_sightings(number, now);
  wanted_ = called_ + 1;
  seen = {seen.unclaimed + 1, wanted_, now + kSendersLag};
}

void SignalMatcher::relay(const SentSignal& signal, Nanoseconds now) {
  // The kernel drops a pending stop at SIGCONT, so the keeper may never see one that went to the group.
  for (std::size_t index = taken_; signal.number == SIGCONT && index < added_; ++index) {
    Match& match = held_[index % held_.size()].match;
    match.went_to_many |= is_stop_signal(match.signal.number);
  }
  const bool went_to_many = claim(signal, now);
  held_[added_++ % held_.size()] = {{signal, went_to_many}, went_to_many || signal.value ? now : now + kSendersLag};
}

std::optional<SignalMatcher::Match> SignalMatcher::take(Nanoseconds now) {
  const std::optional<Nanoseconds> due = next_due();
  if (!due || now < *due) return std::nullopt;
  const Match& match = held_[taken_++ % held_.size()].match;
  return Match{match.signal, match.went_to_many || claim(match.signal, *due)};
}

std::optional<Nanoseconds> SignalMatcher::next_due() const {
  return taken_ == added_ ? std::nullopt : std::optional(held_[taken_ % held_.size()].due);
}

bool SignalMatcher::take_roll_call() {
  // One at a time, since they would pile up in a profiler that is stopped.
  if (answered_ < called_ || wanted_ <= called_) return false;
  ++called_;
  return true;
}

bool SignalMatcher::claim(const SentSignal& signal, Nanoseconds now) {
  if (signal.value) return false;
  Sightings& seen = live_sightings(signal.number, now);
  if (signal.number < SIGRTMIN) return std::exchange(seen.unclaimed, 0) > 0 || seen.roll_call > answered_;
  if (seen.unclaimed == 0) return false;
  --seen.unclaimed;
  return true;
}

SignalMatcher::Sightings& SignalMatcher::live_sightings(int number, Nanoseconds now) {
  Sightings& seen = sightings_[number];
  if (seen.roll_call <= answered_ && now > seen.expiry) seen.unclaimed = 0;
  return seen;
}

}  // namespace causal::process
