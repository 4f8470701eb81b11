#pragma once

#include <algorithm>

#include "libcausal/protocol/name_table.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// With no pace there is nothing to stretch, and calls are timed only to sample their waits. So a place that is called
/// more often than samples are taken has only some of its calls timed, and each of those stands for the ones before it.
/// All zeros is its first state.
class CallSampling {
 public:
  /// How much a timed call stands for.
  struct Weight {
    std::uint32_t calls = 1;
    Nanos span = 0;  ///< In which the others were made.

    [[nodiscard]] constexpr Nanos of_wait(Nanos time) const { return time + std::min(time * (calls - 1), span); }
  };

  bool skips(std::uint64_t site) {
    Place& place = place_of(site);
    return place.site == site && place.to_skip > 0 && place.to_skip-- > 0;
  }

  /// For a call that is not skipped. The number to skip next is random, so that it keeps step with nothing.
  Weight time_call(std::uint64_t site, Nanos now, Nanos period) {
    Place& place = place_of(site);
    const Weight weight = place.site == site ? Weight{place.skipped + 1, now - place.timed_at} : Weight{1, period};
    const Nanos calls_in_period = weight.calls * period / std::max<Nanos>(1, weight.span);
    const auto skipped = static_cast<std::uint32_t>(protocol::mix(site, now) %
                                                    (2 * std::clamp<Nanos>(calls_in_period, 1, kMostCallsForOne) - 1));
    place = {site, now, skipped, skipped};
    return weight;
  }

 private:
  struct Place {
    std::uint64_t site;
    Nanos timed_at;
    std::uint32_t skipped;
    std::uint32_t to_skip;
  };

  static constexpr std::size_t kPlaces = 128;
  Place& place_of(std::uint64_t site) { return places_[protocol::mix(0, site) % kPlaces]; }

  Place places_[kPlaces];
};

}  // namespace causal::speedup
