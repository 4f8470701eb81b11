#include "libcausal/profile/digest.h"

#include "libcausal/profile/transfer.h"

namespace causal::inline profile {

void Digest::add(const Profile& profile) {
  for (const Sample& sample : profile.samples) {
    std::optional<Place> cause;
    if (sample.cause) cause = {sample.cause->thread, sample.cause->stack, sample.cause->activity};
    const Place place(sample.thread, sample.stack, sample.activity);
    const auto [sum, is_new] = samples_.try_emplace({place, cause, sample.idle, sample.deadlocked}, sample);
    if (is_new) continue;
    sum->second.time = sample.time;
    sum->second.weight += sample.weight;
    sum->second.count += sample.count;
  }
  for (const Usage& usage : profile.usage) usage_.try_emplace(usage.thread, Usage{usage.thread}).first->second += usage;
  for (const Progress& progress : profile.progress) {
    Progress& sum = progress_[progress.point];
    sum = {progress.point, progress.time, sum.visits + progress.visits, sum.in_flight + progress.in_flight};
  }
  pairs_.insert(pairs_.end(), profile.pairs.begin(), profile.pairs.end());
  checks_.insert(checks_.end(), profile.checks.begin(), profile.checks.end());
  for (const Phase& phase : profile.phases) phases_[phase.target] = phase;
}

Profile Digest::with_tables_of(Profile profile) const {
  clear_events(profile);
  for (const auto& [key, sample] : samples_) profile.samples.push_back(sample);
  for (const auto& [thread, usage] : usage_) profile.usage.push_back(usage);
  for (const auto& [point, progress] : progress_) profile.progress.push_back(progress);
  for (const auto& [target, phase] : phases_) profile.phases.push_back(phase);
  profile.pairs = pairs_;
  profile.checks = checks_;
  return profile;
}

}  // namespace causal::profile
