#include "libcausal/languages/jit/late_names.h"

#include <algorithm>
#include <utility>

#include "libcausal/symbols/names.h"
#include "libcausal/symbols/perf_map.h"

namespace causal::languages {

bool name_from_perf_maps(Profile& profile, CodeMap& map, const PerfMapSyntax& function_in_perf_map) {
  const auto address_in = [&](const Frame& frame) { return symbols::parse_offset_name(map.name(), frame.function); };
  if (std::ranges::none_of(profile.stacks.frames(), [&](const Frame& frame) { return address_in(frame).has_value(); }))
    return false;

  bool has_named = false;
  std::map<int, symbols::PerfMap> perf_maps;
  const auto named = [&](int pid, const Frame& frame) {
    const std::optional<std::uint64_t> address = address_in(frame);
    if (!address) return frame;
    if (!perf_maps.contains(pid)) perf_maps.try_emplace(pid, symbols::perf_map_path(pid)).first->second.refresh();
    const std::string_view name = perf_maps.at(pid).name_at(*address);
    has_named = has_named || !name.empty();
    return name.empty() ? frame : map.frames_of(map.add_site(map.add_function(function_in_perf_map(name)), 0)).front();
  };

  const StackTable earlier = std::exchange(profile.stacks, {});
  std::map<std::pair<int, StackId>, StackId> renamed;
  const auto rename = [&](auto& place) {
    const int pid = profile.threads[place.thread].pid;
    const auto [known, is_new] = renamed.try_emplace({pid, place.stack});
    if (is_new) {
      Stack stack = earlier.stack(place.stack);
      for (FrameId& frame : stack) frame = profile.stacks.intern(named(pid, earlier.frame(frame)));
      known->second = profile.stacks.intern(stack);
    }
    place.stack = known->second;
  };
  for (std::vector<Sample>* const samples : {&profile.samples, &profile.critical}) {
    for (Sample& sample : *samples) {
      rename(sample);
      if (sample.cause) rename(*sample.cause);
    }
  }
  std::ranges::for_each(profile.wakes, rename);
  return has_named;
}

}  // namespace causal::languages
