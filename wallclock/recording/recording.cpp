#include "wallclock/recording/recording.h"

#include "libcausal/base/figures.h"
#include "libcausal/base/typed_values.h"
#include "libcausal/profile/profile_writer.h"
#include "libcausal/profile/rotating_writer.h"
#include "offcpu/cpu_weights.h"
#include "wallclock/recording/late_names.h"

namespace causal::wallclock {
namespace {

/// With the time that the sampler holds events back, a killed recorder loses less than a second.
constexpr std::chrono::milliseconds kFlushPeriod(400);
constexpr int kDefaultKeep = 60;

std::unique_ptr<ProfileSink> open_sink(const RecordingSettings& options) {
  if (!options.rotate)
    return std::make_unique<ProfileWriter>(options.output.empty() ? "profile.causal" : options.output);
  return std::make_unique<RotatingWriter>(options.output.empty() ? "profiles" : options.output, *options.rotate,
                                          options.keep.value_or(kDefaultKeep));
}

void move_back(Nanoseconds& time, Nanoseconds lead) { time = std::max(time - lead, Nanoseconds{}); }

}  // namespace

Recording::Recording(const RecordingSettings& options, const RunControl& control)
    : options_(options),
      control_(control),
      profile_{.origin = Origin::kRecord, .labels = parse_labels(options.labels)},
      sink_(open_sink(options)) {
  for (const std::string& notice : sink_->notices()) control.notice(notice);
}

Recording::~Recording() {
  if (!has_stored_) sink_->discard();
}

void Recording::begin(Nanoseconds lead) {
  lead_ = lead;
  next_flush_ = lead + kFlushPeriod;
  profile_.started += lead;
}

void Recording::prepare(Nanoseconds now) {
  has_stored_ = true;
  profile_.elapsed = std::max(now - lead_, Nanoseconds{});
  for (Sample& sample : profile_.samples) {
    move_back(sample.time, lead_);
    samples_ += sample.count;
    if (!is_on_cpu(sample.activity)) continue;
    cpu_weight_ += sample.weight;
    if (offcpu::is_unseen_cpu(profile_.stacks, sample)) unseen_weight_ += sample.weight;
  }
  for (Usage& usage : profile_.usage) move_back(usage.time, lead_);
  for (Progress& progress : profile_.progress) move_back(progress.time, lead_);
  for (Request& request : profile_.requests) {
    move_back(request.begin, lead_);
    move_back(request.end, lead_);
  }
  for (Wake& wake : profile_.wakes) {
    for (Nanoseconds* const time : {&wake.began, &wake.released, &wake.ended}) move_back(*time, lead_);
    if (!wake.shortcut) continue;
    for (Nanoseconds* const time : {&wake.shortcut->from, &wake.shortcut->to, &wake.shortcut->witnessed_at})
      move_back(*time, lead_);
  }
  if (options_.rotate) return;
  digest_.add(profile_);
  path_.add(profile_);
}

void Recording::flush(Nanoseconds now) {
  prepare(now);
  sink_->flush(profile_);
  last_flush_ = profile_.elapsed;
  next_flush_ = now + kFlushPeriod;
  if (options_.rotate) {
    next_flush_ = std::min(next_flush_, lead_ + (profile_.elapsed / *options_.rotate + 1) * *options_.rotate);
  }
  control_.status("causal: recording, " + figures::fixed(to_seconds(profile_.elapsed), 0) + " s, " +
                  figures::counted(samples_, "sample"));
}

StoredProfile Recording::finish(Nanoseconds now, int status) {
  constexpr double kNotableShare = 0.05;
  constexpr double kNotableWeight = 50e6;
  prepare(now);
  if (unseen_weight_ > kNotableWeight + kNotableShare * cpu_weight_) {
    profile_.warnings.push_back(
        {figures::percent(100 * unseen_weight_ / cpu_weight_, 0) +
         " of the CPU time has no stack. From outside, that takes perf events (kernel.perf_event_paranoid of 1 or "
         "less for time in the kernel) or brief stops by ptrace, which miss brief threads and threads under a "
         "debugger. A dynamically linked program that `causal record` starts "
         "needs neither."});
  }
  sink_->finish(profile_);
  control_.status("");
  if (const std::optional<std::string> failure = sink_->failure()) control_.notice(*failure);
  if (options_.rotate) return {status, sink_->path(), std::nullopt};
  Profile digest = digest_.with_tables_of(profile_);
  path_.put_path_in(digest);
  StoredProfile stored{status, sink_->path(), std::move(digest)};
  if (!sink_->failure()) store_late_names(stored, {options_.program.include, options_.program.exclude});
  return stored;
}

void Recording::announce_deadlocks(const std::vector<std::vector<int>>& cycles) const {
  for (const std::vector<int>& cycle : cycles) {
    std::string text = "deadlock: thread";
    for (const int tid : cycle) text += " " + std::to_string(tid) + " waits for";
    control_.notice(text + " " + std::to_string(cycle.front()) +
                    ".\n  Interrupt the recording; the report shows where.");
  }
}

}  // namespace causal::wallclock
