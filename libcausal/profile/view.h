// The kinds of cost that a profile's stacks can be weighed by.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

enum class View : std::uint8_t { kCpu, kWall, kOffCpu, kAlloc, kCritical };

inline constexpr std::array<std::string_view, 5> kViewNames = {"cpu", "wall", "offcpu", "alloc", "critical"};

/// Throws `Error` for any other name.
View parse_view(std::string_view name);
std::string_view view_name(View view);

/// The critical path has samples of its own, which this puts in the place of the others. Other views change nothing.
Profile narrowed_to(View view, Profile profile);

bool in_view(Activity activity, View view);
/// An import has one kind of weight, which every view shows.
bool in_view(const Profile& profile, const Sample& sample, View view);

/// Folded stacks and pprof say where the weight is, but not when.
bool has_sample_times(const Profile& profile);

/// `user`, `kernel`, `runqueue`, `lock` and so on, as exports spell them.
std::string_view activity_label(Activity activity);

}  // namespace causal::profile
