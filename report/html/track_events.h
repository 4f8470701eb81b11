// Samples as a time line needs them: each with a beginning and an end, and no more of them than a page can hold.
#pragma once

#include <vector>

#include "libcausal/profile/samples.h"

namespace causal::report {

/// Its weight is spread evenly from `begin` to `end`, and need not fill that time.
struct TrackEvent {
  ThreadId thread = 0;
  Activity activity = Activity::kUser;
  std::uint32_t doing = 0;  ///< The same number for the same stack and activity.
  std::uint32_t cause = 0;  ///< What the holder or waker was doing, or 0.
  ThreadId cause_thread = 0;
  Nanoseconds begin{};
  Nanoseconds end{};
  double weight = 0;
  double count = 0;
};

/// By thread, then by beginning. The functions below take and leave events in this order.
void sort_by_track(std::vector<TrackEvent>& events);

/// Of time in the run queue, a recording knows how much there was at about some time. This moves it to the nearest
/// moments at which the thread was neither running nor blocked. Waits that were too brief to be seen are spread over
/// its life.
void place_untimed(std::vector<TrackEvent>& events);

/// Adds up like events within ever longer periods, until `most` are left or no more can be added up. Every sum of
/// weights by thread, doing and cause stays. Returns the length of those periods, or zero if there was no need.
Nanoseconds coarsen(std::vector<TrackEvent>& events, std::size_t most);

}  // namespace causal::report
