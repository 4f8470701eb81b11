#include "wallclock/recording/attached_process.h"

#include <ctime>
#include <sstream>

#include "libcausal/base/clock.h"
#include "libcausal/process/process_tree.h"
#include "wallclock/sampler/attach_permission.h"

namespace causal::wallclock {
namespace {

/// Ended threads included. 0 once the process is gone.
Nanoseconds process_cpu_time(int pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

std::vector<std::string> command_of(int pid) {
  std::vector<std::string> command;
  std::istringstream words(process::read_whole(process::process_folder(pid) + "cmdline"));
  for (std::string word; std::getline(words, word, '\0');) {
    if (!word.empty()) command.push_back(word);
  }
  return command;
}

}  // namespace

AttachedProcess::AttachedProcess(const AttachOptions& options, Profile& profile)
    : profile_(profile),
      pid_(check_attachable(options.pid)),
      symbolizer_(options.scope),
      namer_(symbolizer_, profile),
      sampler_(profile, namer_,
               {.rate = options.rate, .origin = monotonic_now(), .use_perf = !options.no_perf, .is_attached = true}),
      follower_(profile, sampler_, pid_, ProcessFollower::Start::kAttached),
      cpu_at_start_(process_cpu_time(pid_)) {
  process::raise_open_file_limit();
  profile.origin = Origin::kRecord;
  profile.command = command_of(pid_);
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
  count_cpu(first_usage);
  return deadlocks;
}

void AttachedProcess::finish() {
  const std::size_t first_usage = profile_.usage.size();
  sampler_.finish();
  count_cpu(first_usage);
  add_unseen_threads();
}

void AttachedProcess::count_cpu(std::size_t first_usage) {
  process_cpu_ = std::max(process_cpu_, process_cpu_time(pid_) - cpu_at_start_);
  for (const Usage& usage : std::span(profile_.usage).subspan(first_usage)) {
    if (profile_.threads[usage.thread].pid == pid_) threads_cpu_ += cpu_time(usage);
  }
}

/// A thread may begin and end between two scans, but the process's clock has counted it.
void AttachedProcess::add_unseen_threads() {
  const Nanoseconds unseen = process_cpu_ - threads_cpu_;
  if (unseen < std::chrono::milliseconds(20) + process_cpu_ / 100) return;
  const auto id = static_cast<ThreadId>(profile_.threads.size());
  profile_.threads.push_back({pid_, 0, "[brief threads]"});
  profile_.usage.push_back({.thread = id, .time = now(), .user = unseen});
  profile_.samples.push_back({id, offcpu::placeholder_stack(profile_.stacks, "[running, stack not seen]"),
                              Activity::kUser, now(), static_cast<double>(unseen.count()), 0});
}

}  // namespace causal::wallclock
