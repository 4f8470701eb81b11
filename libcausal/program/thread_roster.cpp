#include "libcausal/program/thread_roster.h"

#include <unistd.h>

#include <cstring>

#include "libcausal/base/short_name.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_text.h"

namespace causal::program {
namespace {

/// Past this many, threads share entries by name, so that a server which starts one for each request stays small.
constexpr std::size_t kMaxOwnEntries = 20'000;

std::optional<process::TaskStat> read_task(int pid, int tid) {
  return process::parse_stat(process::read_whole(process::task_folder(pid, tid) + "/stat"));
}

/// What the kernel calls a process that runs this, unless it is a script.
std::string default_name(const Profile& profile, std::optional<ProcessId> process) {
  constexpr std::size_t kLongestName = 15;
  if (!process || profile.processes[*process].command.empty()) return "";
  return std::string(command::file_name(profile.processes[*process].command.front()).substr(0, kLongestName));
}

}  // namespace

LiveThread* ThreadRoster::find(int tid) {
  const auto found = live_.find(tid);
  return found == live_.end() ? nullptr : &found->second;
}

ThreadId ThreadRoster::shared_entry(int pid, const std::string& name) {
  if (profile_.threads.size() >= kMaxOwnEntries) pid = 0;
  const std::string kept_name = profile_.threads.size() >= 2 * kMaxOwnEntries ? "[other threads]" : name;
  const std::optional<ProcessId> process = processes_.entry_of(pid);
  const auto [entry, is_new] = shared_entries_.try_emplace({pid, kept_name, process}, profile_.threads.size());
  if (is_new) profile_.threads.push_back({.pid = pid, .name = kept_name, .process = process});
  return entry->second;
}

void ThreadRoster::add(const protocol::RecordHeader& start, Nanoseconds time, const std::string* brief_name) {
  if (start.value >= protocol::Shared::kMaxThreads || live_.size() >= 2 * protocol::Shared::kMaxThreads) return;
  protocol::ThreadSlot* const slot = &shared_.slots[start.value];
  const process::TaskStat task = brief_name != nullptr ? process::TaskStat{*brief_name}
                                                       : read_task(start.pid, start.tid).value_or(process::TaskStat{});
  if (!processes_.knows(start.pid)) read_command(start.pid, task.parent);
  const std::optional<ProcessId> process = processes_.entry_of(start.pid);
  const std::string name = task.name.empty() ? default_name(profile_, process) : task.name;
  if (LiveThread* const known = find(start.tid); known != nullptr && known->pid == start.pid) {
    // It has called `exec`. It is the same thread to the kernel, whose counters run on.
    const LiveThread before = *known;
    Details kept{.names = details_[start.tid].names, .shares_entry = details_[start.tid].shares_entry};
    remove(start.tid);
    LiveThread& thread = live_[start.tid] = before;
    thread.slot = slot;
    details_[start.tid] = std::move(kept);
    follow_exec(thread, name);
    return;
  }
  remove(start.tid);
  const bool is_brief = brief_name != nullptr && start.tid != start.pid;
  const bool shares_entry = is_brief || profile_.threads.size() >= kMaxOwnEntries;
  const ThreadId id = shares_entry ? shared_entry(start.pid, name) : profile_.threads.size();
  if (!shares_entry) profile_.threads.push_back({start.pid, start.tid, name, process});
  live_[start.tid] = {.pid = start.pid,
                      .tid = start.tid,
                      .id = id,
                      .started = time,
                      .slot = slot,
                      .is_older = (start.flags & protocol::kThreadIsOlder) != 0};
  details_[start.tid].shares_entry = shares_entry;
}

void ThreadRoster::note_command(const process::Record& record, Nanoseconds time) {
  const protocol::RecordHeader& header = record.header;
  const std::string_view line(reinterpret_cast<const char*>(record.payload.data()) + header.detail, header.value);
  const auto source = static_cast<protocol::LineSource>(header.flags);
  if (source == protocol::LineSource::kExec) processes_.note_exec(header.pid, header.tid, line, time);
  if (source == protocol::LineSource::kFork) processes_.note_fork(header.pid, header.tid, line, time);
  if (source == protocol::LineSource::kTitle) processes_.note_title(header.pid, line);
}

void ThreadRoster::read_command(int pid, int parent) {
  const std::string line = process::read_whole(process::process_folder(pid) + "cmdline");
  processes_.observe(pid, parent, std::string_view(line).substr(0, protocol::kMaxCommandBytes));
}

void ThreadRoster::follow_exec(LiveThread& thread, const std::string& name) {
  Details& details = details_[thread.tid];
  const std::optional<ProcessId> process = processes_.entry_of(thread.pid);
  if (Thread& earlier = profile_.threads[thread.id]; earlier.process != process && earlier.pid != 0) {
    // Its name was read when it had become the next program already.
    if (earlier.name == name && earlier.process) earlier.name = default_name(profile_, earlier.process);
    details.shares_entry = details.shares_entry || profile_.threads.size() >= kMaxOwnEntries;
    thread.id = details.shares_entry ? shared_entry(thread.pid, name)
                                     : details.names.follow(profile_.threads, thread.id, name, process);
  }
  rename(thread, name);
}

void ThreadRoster::rename(LiveThread& thread, const std::string& kernel_name) {
  Details& details = details_[thread.tid];
  const std::string name = details.script_name.choose(
      find_interpreter_ ? find_interpreter_(thread.pid, thread.tid) : nullptr, thread.pid, thread.tid, kernel_name);
  if (name.empty() || profile_.threads[thread.id].name == name) return;
  details.shares_entry = details.shares_entry || profile_.threads.size() >= kMaxOwnEntries;
  thread.id = details.shares_entry ? shared_entry(thread.pid, name)
                                   : details.names.rename(profile_.threads, thread.id, name, details.cpu);
}

void ThreadRoster::remove(int tid) {
  const LiveThread* const thread = find(tid);
  if (thread == nullptr) return;
  if (details_[tid].ticks) --threads_with_perf_;
  details_.erase(tid);
  thread->slot->free();
  live_.erase(tid);
}

void ThreadRoster::note_busy(const LiveThread& thread, const Processes& tree) {
  Details& details = details_[thread.tid];
  if (monotonic_now() - details.refreshed_at >= ThreadNames::kPeriod) refresh(live_.at(thread.tid));
  if (details.ticks) return details.ticks->renew_credit();
  if (!wants_perf_ || perf_period_ == Nanoseconds{} || std::exchange(details.tried_perf, true)) return;
  // The ids came from the program, and must not make us signal a stranger.
  if (!tree.contains(thread.pid) || !read_task(thread.pid, thread.tid)) return;
  auto ticks = std::make_unique<PerfTicks>(thread, perf_period_, threads_with_perf_);
  if (!ticks->is_running()) return;
  details.ticks = std::move(ticks);
  ++threads_with_perf_;
  has_used_perf_ = true;
}

bool ThreadRoster::refresh(LiveThread& thread) {
  const std::optional<process::TaskStat> task = read_task(thread.pid, thread.tid);
  if (!task) return false;
  Details& details = details_[thread.tid];
  details.refreshed_at = monotonic_now();
  details.cpu = task->cpu();
  follow_exec(thread, task->name);
  return !task->has_ended();
}

/// Among busy cores, a thread that works in short bursts gets its turn just after a tick, and is gone before the next.
void ThreadRoster::check_ticks(const LiveThread& thread, const Processes& tree) {
  // Chance alone seldom leaves a thread so far behind.
  constexpr std::chrono::milliseconds kEnoughToJudge(100);
  constexpr double kLeastTickedShare = 0.4;
  const Details& details = details_[thread.tid];
  if (details.ticks) note_busy(thread, tree);
  if (period_ == Nanoseconds{} || details.cpu < kEnoughToJudge) return;
  const double ticked = to_seconds(Nanoseconds(thread.slot->ticked.load())) + to_seconds(period_);
  if (ticked >= kLeastTickedShare * to_seconds(details.cpu)) return;
  want_perf();
  note_busy(thread, tree);
  if (!details.ticks) missed_thread_ = profile_.threads[thread.id].name;
}

void ThreadRoster::note_end(const LiveThread& thread, bool process_exits) {
  if (!process_exits) return remove(thread.tid);
  exiting_.push_back(thread.tid);
}

void ThreadRoster::sweep(const Processes& tree) {
  constexpr std::size_t kThreadsPerSweep = 16;
  // A thread that was found dead goes one sweep later, when its last records have been read.
  for (const int tid : std::exchange(dead_, {})) {
    if (LiveThread* const thread = find(tid); thread != nullptr && !refresh(*thread)) {
      if (!read_task(thread->pid, thread->pid)) processes_.forget(thread->pid);
      remove(tid);
    }
  }
  dead_ = std::exchange(exiting_, {});

  auto entry = live_.upper_bound(swept_up_to_);
  for (std::size_t left = std::min(kThreadsPerSweep, live_.size()); left > 0; --left, ++entry) {
    if (entry == live_.end()) entry = live_.begin();
    swept_up_to_ = entry->first;
    if (entry->second.tid == entry->second.pid) read_command(entry->second.pid, 0);
    refresh(entry->second) ? check_ticks(entry->second, tree) : dead_.push_back(entry->first);
  }
}

void ThreadRoster::clear() {
  while (!live_.empty()) {
    processes_.forget(live_.begin()->second.pid);
    remove(live_.begin()->first);
  }
}

}  // namespace causal::program
