#include "wallclock/recording/attached_process.h"

#include "libcausal/base/clock.h"
#include "libcausal/languages/languages.h"
#include "libcausal/process/process_tree.h"
#include "libcausal/profile/process_names.h"
#include "wallclock/sampler/attach_permission.h"

namespace causal::wallclock {
namespace {

/// The first threads are named as they are found, which takes their language.
symbols::Symbolizer& with_languages(symbols::Symbolizer& symbolizer) {
  languages::add_languages(symbolizer);
  return symbolizer;
}

}  // namespace

namespace {

Nanoseconds time_once_ready(SymbolNamer& namer, int pid) {
  namer.read_interpreters(pid);
  return monotonic_now();
}

}  // namespace

AttachedProcess::AttachedProcess(const AttachOptions& options, Profile& profile)
    : profile_(profile),
      pid_(check_attachable(options.pid)),
      symbolizer_(options.scope),
      namer_(with_languages(symbolizer_), profile),
      sampler_(profile, namer_,
               {.rate = options.rate,
                .origin = time_once_ready(namer_, pid_),
                .use_perf = !options.no_perf,
                .is_attached = true}),
      follower_(profile, sampler_, pid_, ProcessFollower::Start::kAttached),
      unseen_(profile, pid_, false) {
  process::raise_open_file_limit();
  profile.origin = Origin::kRecord;
  profile.command = command_of(process::read_whole(process::process_folder(pid_) + "cmdline"));
  profile.started = std::chrono::system_clock::now();
  profile.cores = process::allowed_cores(pid_);
}

Nanoseconds AttachedProcess::sample() {
  sampler_.sample();
  follower_.scan();
  return sampler_.time_to_round();
}

std::vector<std::vector<int>> AttachedProcess::publish() {
  const std::size_t first_usage = profile_.usage.size();
  std::vector<std::vector<int>> deadlocks = sampler_.publish();
  unseen_.count_seen(first_usage);
  return deadlocks;
}

void AttachedProcess::finish() {
  const std::size_t first_usage = profile_.usage.size();
  sampler_.finish();
  unseen_.count_seen(first_usage);
  unseen_.finish(now());
  languages::warn_of_languages(symbolizer_, profile_);
}

}  // namespace causal::wallclock
