// Narrows a profile to the part that a question is about.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::selection {

/// A pattern is a part of a name, or else a regular expression that is found in it.
struct StackFilter {
  std::vector<std::string> focus;    ///< Keeps the stacks with a function that matches any of these.
  std::vector<std::string> ignore;   ///< Drops such stacks.
  std::vector<std::string> threads;  ///< Keeps the threads with such a name or id.
};

void filter_stacks(Profile& profile, const StackFilter& filter);

/// Stacks then start with a function, and those of all threads add up.
void forget_thread_names(Profile& profile);

/// Keeps what happened from `since` up to `until`, in time since the run began, and makes `since` the beginning.
void keep_period(Profile& profile, Nanoseconds since, Nanoseconds until);

/// One of the two is set.
struct Slowness {
  std::optional<double> percentile;  ///< Among the requests of the same point.
  std::optional<Nanoseconds> latency;
};

/// Keeps the time that slow requests spent on the threads that began and ended them. Throws `Error` without requests.
void keep_slow_requests(Profile& profile, const Slowness& slowness);

}  // namespace causal::selection
