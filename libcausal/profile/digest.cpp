#include "libcausal/profile/digest.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>

#include "libcausal/profile/transfer.h"

namespace causal::inline profile {
namespace {

/// Adds each event to the first one with its key.
template <class Event>
void sum_by(std::vector<Event>& events, auto key_of, auto add) {
  boost::unordered_flat_map<decltype(key_of(events.front())), std::size_t> positions;
  for (const Event& event : events) {
    const auto [position, is_new] = positions.try_emplace(key_of(event), positions.size());
    if (is_new) {
      events[position->second] = event;
    } else {
      add(events[position->second], event);
    }
  }
  events.resize(positions.size());
}

auto kind_of(const Sample& sample) {
  const Cause cause = sample.cause.value_or(Cause{});
  return std::tuple(sample.thread, sample.stack, sample.activity, sample.cause.has_value(), cause.thread, cause.stack,
                    cause.activity, sample.idle, sample.deadlocked);
}

std::size_t count_summable(const Profile& profile) {
  return profile.samples.size() + profile.usage.size() + profile.progress.size() + profile.requests.size() +
         profile.phases.size() + profile.wakes.size() + profile.critical.size();
}

void append_events_of(Profile& into, const Profile& from) {
  const auto append = [&](auto list) {
    (into.*list).insert((into.*list).end(), (from.*list).begin(), (from.*list).end());
  };
  append(&Profile::samples);
  append(&Profile::usage);
  append(&Profile::progress);
  append(&Profile::pairs);
  append(&Profile::checks);
  append(&Profile::phases);
}

}  // namespace

void sum_events(Profile& profile) {
  sum_by(profile.samples, kind_of, add_to);
  sum_by(profile.critical, kind_of, add_to);
  sum_by(
      profile.usage, [](const Usage& usage) { return usage.thread; },
      [](Usage& sum, const Usage& more) { sum += more; });
  sum_by(
      profile.progress, [](const Progress& step) { return step.point; },
      [](Progress& sum, const Progress& more) {
        sum = {more.point, more.time, sum.visits + more.visits, sum.in_flight + more.in_flight};
      });
  sum_by(
      profile.phases, [](const Phase& phase) { return phase.target; },
      [](Phase& latest, const Phase& later) { latest = later; });
  profile.requests.clear();
  profile.wakes.clear();
}

void EventSummer::sum_if_grown(Profile& profile) {
  if (count_summable(profile) <= 2 * size_of_sums_) return;
  sum_events(profile);
  size_of_sums_ = count_summable(profile);
}

void Digest::add(const Profile& profile) {
  append_events_of(events_, profile);
  summer_.sum_if_grown(events_);
}

Profile Digest::with_tables_of(Profile profile) const {
  clear_events(profile);
  append_events_of(profile, events_);
  sum_events(profile);
  return profile;
}

}  // namespace causal::profile
