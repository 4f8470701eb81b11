#include "experiments/targets/steps.h"

#include <map>
#include <numeric>

#include "libcausal/base/short_name.h"
#include "libcausal/profile/process_names.h"

namespace causal::experiments {

bool is_own_time(Activity activity) {
  return !is_blocked(activity) || activity == Activity::kDisk || activity == Activity::kNetwork ||
         activity == Activity::kSleep || activity == Activity::kPageFault;
}

std::vector<Step> find_steps(const Profile& profile, std::span<const Sample> samples, double least_time) {
  const std::vector<std::string> names = process_names(profile);
  std::map<std::string, double> times;
  for (const Sample& sample : samples) {
    if (is_own_time(sample.activity) && profile.threads[sample.thread].process)
      times[names[sample.thread]] += sample.weight;
  }
  std::map<std::string_view, std::vector<double>> programs;
  std::vector<Step> steps;
  double total = 0;
  for (const auto& [name, time] : times) {
    total += time;
    if (command::has(name, ' ')) programs[command::before_first(name, ' ')].push_back(time);
    if (time >= least_time) steps.push_back({name, time});
  }
  for (const auto& [program, parts] : programs) {
    const double time = std::accumulate(parts.begin(), parts.end(), 0.0);
    if (time - std::ranges::max(parts) >= least_time) steps.push_back({std::string(program) + " *", time});
  }
  // That a faster whole would be faster is no news.
  std::erase_if(steps, [&](const Step& step) { return total - step.time < least_time; });
  std::ranges::stable_sort(steps, std::greater{}, &Step::time);
  return steps;
}

}  // namespace causal::experiments
