#include "experiments/live/first_run.h"

#include "libcausal/profile/digest.h"
#include "offcpu/path_samples.h"
#include "experiments/targets/steps.h"

namespace causal::experiments {

void FirstRun::take_from(Profile& profile) {
  constexpr std::size_t kMostEvents = 1 << 21;
  const auto append = [&](auto list) { std::ranges::copy(profile.*list, std::back_inserter(events_.*list)); };
  append(&Profile::samples);
  append(&Profile::usage);
  if (!is_too_long_) append(&Profile::wakes);
  profile.wakes.clear();
  if (events_.samples.size() + events_.wakes.size() + events_.usage.size() <= kMostEvents) return;
  is_too_long_ = true;
  sum_events(events_);
}

std::vector<Sample> FirstRun::critical_path(Profile& profile, Nanoseconds started) {
  const auto swap_events = [&] {
    std::swap(profile.samples, events_.samples);
    std::swap(profile.usage, events_.usage);
    std::swap(profile.wakes, events_.wakes);
  };
  swap_events();
  std::vector<offcpu::PathPiece> pieces = offcpu::critical_path(profile);
  std::erase_if(pieces, [&](const offcpu::PathPiece& piece) { return piece.from < started; });
  std::vector<Sample> path = offcpu::path_samples(profile, pieces);
  swap_events();
  if (!path.empty()) return path;
  std::ranges::copy_if(events_.samples, std::back_inserter(path), is_own_time, &Sample::activity);
  return path;
}

}  // namespace causal::experiments
