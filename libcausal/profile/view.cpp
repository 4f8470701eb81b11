#include "libcausal/profile/view.h"

#include <algorithm>

#include "libcausal/base/error.h"

namespace causal::inline profile {

View parse_view(std::string_view name) {
  const auto* const found = std::ranges::find(kViewNames, name);
  if (found == kViewNames.end()) {
    throw Error("there is no view named '" + std::string(name) + "'.\n  Choose cpu, wall, offcpu, alloc or critical.");
  }
  return static_cast<View>(found - kViewNames.begin());
}

std::string_view view_name(View view) { return kViewNames.at(static_cast<std::size_t>(view)); }

Profile narrowed_to(View view, Profile profile) {
  if (view == View::kCritical && profile.origin != Origin::kImport) profile.samples = profile.critical;
  return profile;
}

bool in_view(Activity activity, View view) {
  switch (view) {
    case View::kCpu:
      return is_on_cpu(activity);
    case View::kWall:
    case View::kCritical:
      return activity != Activity::kAllocation;
    case View::kOffCpu:
      return is_off_cpu(activity);
    case View::kAlloc:
      return activity == Activity::kAllocation;
  }
  return false;
}

bool in_view(const Profile& profile, const Sample& sample, View view) {
  return profile.origin == Origin::kImport || in_view(sample.activity, view);
}

bool has_sample_times(const Profile& profile) {
  return profile.origin != Origin::kImport ||
         std::ranges::any_of(profile.samples, [](const Sample& sample) { return sample.time.count() != 0; });
}

std::string_view activity_label(Activity activity) {
  switch (activity) {
    case Activity::kUser:
      return "user";
    case Activity::kKernel:
      return "kernel";
    case Activity::kRunQueue:
      return "runqueue";
    case Activity::kLock:
      return "lock";
    case Activity::kCondition:
      return "condition";
    case Activity::kDisk:
      return "disk";
    case Activity::kNetwork:
      return "network";
    case Activity::kPipe:
      return "pipe";
    case Activity::kSleep:
      return "sleep";
    case Activity::kChild:
      return "child";
    case Activity::kPageFault:
      return "page_fault";
    case Activity::kOtherWait:
      return "other_wait";
    case Activity::kAllocation:
      return "allocation";
    case Activity::kInterpreterLock:
      return "gil";
  }
  return "unknown";
}

}  // namespace causal::profile
