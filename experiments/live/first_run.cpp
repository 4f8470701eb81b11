#include "experiments/live/first_run.h"

#include <utility>

#include "experiments/targets/steps.h"

namespace causal::experiments {

void FirstRun::take_from(Profile& profile) {
  path_.add(profile);
  profile.wakes.clear();
  std::ranges::copy_if(profile.samples, std::back_inserter(work_.samples), is_own_time, &Sample::activity);
  summer_.sum_if_grown(work_);
}

std::vector<Sample> FirstRun::critical_path(Profile& profile, Nanoseconds started) {
  path_.put_path_in(profile);
  std::vector<Sample> path = std::exchange(profile.critical, {});
  // The path goes on back through the runs of a warm-up.
  for (Sample& sample : path)
    sample.weight = std::clamp(static_cast<double>((sample.time - started).count()), 0.0, sample.weight);
  return path.empty() ? work_.samples : path;
}

}  // namespace causal::experiments
