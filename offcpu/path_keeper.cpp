#include "offcpu/path_keeper.h"

#include <boost/container_hash/hash.hpp>

#include "offcpu/path_samples.h"

namespace causal::offcpu {
namespace {

// About 12 MB in all.
constexpr std::size_t kMostCpuSamples = 30'000;
constexpr std::size_t kMostOtherEvents = 80'000;

}  // namespace

/// By a hash, since threads that take turns would fall in step with a count.
bool PathKeeper::is_chosen(const Sample& sample) const {
  std::size_t hash = 0;
  boost::hash_combine(hash, sample.time.count());
  return hash % one_in_ == 0;
}

void PathKeeper::add(const Profile& profile) {
  if (has_given_up_) return;
  wakes_.insert(wakes_.end(), profile.wakes.begin(), profile.wakes.end());
  usage_.insert(usage_.end(), profile.usage.begin(), profile.usage.end());
  for (const Sample& sample : profile.samples) {
    if (sample.untraced) untraced_.push_back(sample);
    if (is_on_cpu(sample.activity) && is_chosen(sample)) on_cpu_.push_back(sample);
  }
  if (on_cpu_.size() > kMostCpuSamples) {
    one_in_ *= 2;
    std::erase_if(on_cpu_, [&](const Sample& sample) { return !is_chosen(sample); });
  }
  if (wakes_.size() + usage_.size() + untraced_.size() <= kMostOtherEvents) return;
  *this = {};
  has_given_up_ = true;
}

void PathKeeper::put_path_in(Profile& profile) {
  // Without an exit, the path would end wherever the program happened to be stopped.
  if (std::ranges::count(wakes_, Release::kExit, &Wake::release) == 0) return;
  for (Sample& sample : on_cpu_) sample.weight *= static_cast<double>(one_in_);
  on_cpu_.insert(on_cpu_.end(), untraced_.begin(), untraced_.end());
  const auto swap_events = [&] {
    profile.wakes.swap(wakes_);
    profile.usage.swap(usage_);
    profile.samples.swap(on_cpu_);
  };
  swap_events();
  profile.critical = path_samples(profile, critical_path(profile));
  swap_events();
  *this = {};
}

}  // namespace causal::offcpu
