// What the exports that show time have in common.
#pragma once

#include <utility>
#include <vector>

#include "libcausal/profile/view.h"

namespace causal::formats {

/// What one thread has to show.
struct Track {
  std::vector<const Sample*> samples;  ///< In time order.
  bool is_shown = false;               ///< The filters have left it, though it may be too brief for a sample.
};

/// By thread.
std::vector<Track> tracks_in(const Profile& profile, View view);

/// The time that a sample stands for. `next` is its thread's next sample, or null.
std::pair<Nanoseconds, Nanoseconds> extent_of(const Profile& profile, const Sample& sample, const Sample* next);

/// Whether a thread has nothing to show from `cursor` to `begin`. A gap that is short beside the sample is jitter.
bool is_gap(Nanoseconds cursor, Nanoseconds begin, Nanoseconds end);

/// The wakes that lead from one shown thread to another.
std::vector<const Wake*> arrows_in(const Profile& profile, View view, const std::vector<Track>& tracks);

}  // namespace causal::formats
