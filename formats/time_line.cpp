#include "formats/time_line.h"

#include <algorithm>
#include <cmath>

namespace causal::formats {
namespace {

/// An imported sample whose weight is not a time lasts until its thread's next, but no longer than this.
constexpr Nanoseconds kLongestImportedSample = std::chrono::milliseconds(10);

}  // namespace

std::vector<Track> tracks_in(const Profile& profile, View view) {
  std::vector<Track> tracks(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    if (in_view(profile, sample, view)) tracks[sample.thread].samples.push_back(&sample);
  }
  for (Track& track : tracks) {
    std::ranges::stable_sort(track.samples, {}, &Sample::time);
    track.is_shown = !track.samples.empty();
  }
  if (view == View::kWall && profile.narrowing == Narrowing::kNone && !profile.wakes.empty()) {
    for (const Usage& usage : profile.usage) tracks[usage.thread].is_shown = true;
  }
  return tracks;
}

std::pair<Nanoseconds, Nanoseconds> extent_of(const Profile& profile, const Sample& sample, const Sample* next) {
  const Nanoseconds weight(std::llround(std::min(sample.weight, 1e18)));
  if (profile.origin != Origin::kImport) return {sample.time - weight, sample.time};
  const Nanoseconds length = profile.import_unit == "nanoseconds" ? weight : kLongestImportedSample;
  return {sample.time, next == nullptr ? sample.time + length : std::min(sample.time + length, next->time)};
}

bool is_gap(Nanoseconds cursor, Nanoseconds begin, Nanoseconds end) {
  return begin - cursor > std::min((end - begin) / 2, kLongestImportedSample);
}

std::vector<const Wake*> arrows_in(const Profile& profile, View view, const std::vector<Track>& tracks) {
  std::vector<const Wake*> arrows;
  if (view == View::kAlloc) return arrows;
  for (const Wake& wake : profile.wakes) {
    if (has_waker(wake.release) && wake.waker != wake.thread && tracks[wake.waker].is_shown &&
        tracks[wake.thread].is_shown && wake.released >= Nanoseconds{} && wake.released <= wake.ended)
      arrows.push_back(&wake);
  }
  return arrows;
}

}  // namespace causal::formats
