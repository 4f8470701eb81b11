#include "wallclock/recording/unseen_threads.h"

#include <algorithm>
#include <ctime>
#include <span>

#include "offcpu/wait_tracker.h"

namespace causal::wallclock {
namespace {

/// Ended threads included. 0 once the process is gone.
Nanoseconds process_cpu_time(int pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

}  // namespace

UnseenThreads::UnseenThreads(Profile& profile, int pid, bool is_new)
    : profile_(profile), pid_(pid), at_start_(is_new ? Nanoseconds{} : process_cpu_time(pid)) {}

void UnseenThreads::read_clock() { note_clock(pid_, process_cpu_time(pid_)); }

void UnseenThreads::note_clock(int pid, Nanoseconds reading) {
  if (pid == pid_) total_ = std::max(total_, reading - at_start_);
}

void UnseenThreads::count_seen(std::size_t first_usage) {
  read_clock();
  for (const Usage& usage : std::span(profile_.usage).subspan(first_usage)) {
    // In a very full profile, threads share entries that name no process.
    const int pid = profile_.threads[usage.thread].pid;
    if (pid == pid_ || pid == 0) seen_ += cpu_time(usage);
  }
}

void UnseenThreads::finish(Nanoseconds now) {
  const Nanoseconds unseen = total_ - seen_;
  if (unseen < std::chrono::milliseconds(20) + total_ / 100) return;
  const auto id = static_cast<ThreadId>(profile_.threads.size());
  profile_.threads.push_back({pid_, 0, "[brief threads]"});
  profile_.usage.push_back({.thread = id, .time = now, .user = unseen});
  profile_.samples.push_back({id, offcpu::placeholder_stack(profile_.stacks, "[running, stack not seen]"),
                              Activity::kUser, now, static_cast<double>(unseen.count()), 0});
}

}  // namespace causal::wallclock
