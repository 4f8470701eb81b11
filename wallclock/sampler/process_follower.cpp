#include "wallclock/sampler/process_follower.h"

#include <unistd.h>

#include <algorithm>

#include "libcausal/process/task_list.h"

namespace causal::wallclock {
namespace {

constexpr Nanoseconds kShortestScanGap = std::chrono::milliseconds(50);
constexpr Nanoseconds kLongestScanGap = std::chrono::milliseconds(250);
constexpr std::size_t kParentsPerScan = 4;

}  // namespace

ProcessFollower::ProcessFollower(Profile& profile, WallSampler& sampler, int pid, Start start)
    : profile_(profile), sampler_(sampler), start_(start), scanned_at_(sampler.now()) {
  processes_.insert(pid);
  for (std::size_t known = 0; known < processes_.size();) {
    scan_threads(start != Start::kAttached);
    known = processes_.size();
    for (const MeteredThread& thread : sampler_.active_threads()) adopt_children(thread);
  }
}

void ProcessFollower::scan() {
  if (sampler_.now() - scanned_at_ < std::clamp(10 * sampler_.period(), kShortestScanGap, kLongestScanGap)) return;
  const std::vector<MeteredThread> active = sampler_.active_threads();
  for (std::size_t count = std::min(active.size(), kParentsPerScan); count > 0; --count) {
    adopt_children(active[next_parent_++ % active.size()]);
  }
  scan_threads(true);
  scanned_at_ = sampler_.now();
  std::erase_if(unannounced_, [&](const auto& entry) { return scanned_at_ - entry.second > 4 * kLongestScanGap; });
}

void ProcessFollower::adopt_children(const MeteredThread& parent) {
  for (const int child : children_of(process::task_folder(parent.pid, parent.tid))) {
    if (child != getpid()) processes_.insert(child);
  }
}

void ProcessFollower::scan_threads(bool are_new) {
  ThreadWatch::Shared& shared = sampler_.shared();
  for (const int pid : processes_) {
    if (shared.processes.knows(pid)) shared.read_command(pid, 0);
    if (process::count_tasks(pid) > sampler_.thread_count(pid)) list_threads(pid, are_new);
  }
  std::erase_if(processes_, [&](int pid) {
    const bool has_ended = sampler_.thread_count(pid) == 0 && !unannounced_.contains(pid);
    if (has_ended) shared.processes.forget(pid);
    return has_ended;
  });
}

void ProcessFollower::list_threads(int pid, bool are_new) {
  for (const int tid : process::list_tasks(pid)) {
    if (sampler_.find(tid) != nullptr) continue;
    const std::optional<process::TaskStat> stat =
        process::parse_stat(process::read_whole(process::task_folder(pid, tid) + "stat"));
    if (!stat || stat->has_ended() || sampler_.has_just_ended(tid)) continue;
    Nanoseconds since = are_new ? (scanned_at_ + sampler_.now()) / 2 : sampler_.now();
    if (start_ == Start::kLaunched) {
      const auto [entry, is_first_sight] = unannounced_.try_emplace(tid, since);
      if (is_first_sight) continue;
      since = entry->second;
    }
    ThreadWatch::Shared& shared = sampler_.shared();
    if (!shared.processes.knows(pid)) shared.read_command(pid, stat->parent);
    profile_.threads.push_back({pid, tid, stat->name, shared.processes.entry_of(pid)});
    sampler_.add({{pid, tid, since, are_new}, static_cast<ThreadId>(profile_.threads.size() - 1)});
  }
}

}  // namespace causal::wallclock
