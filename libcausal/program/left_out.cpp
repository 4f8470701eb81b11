#include "libcausal/program/left_out.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_list.h"
#include "libcausal/process/task_text.h"

namespace causal::program {
namespace {

using protocol::Obstacle;
using protocol::RecordKind;
using Event = protocol::FamilyNews::Event;

constexpr std::size_t kProcessesPerSweep = 4;
/// The program decides how many entries there are.
constexpr std::size_t kMostEntries = 1 << 14;

std::optional<process::TaskStat> read_stat(const std::string& folder) {
  return process::parse_stat(process::read_whole(folder + "stat"));
}

}  // namespace

void LeftOut::take(const process::Record& record) {
  const protocol::RecordHeader& header = record.header;
  if (header.kind == RecordKind::kFamily) return take_news(header, record.as<protocol::FamilyNews>());
  if (header.kind == RecordKind::kThreadStart && header.tid == header.pid) launches_.erase(header.pid);
  const auto thread = threads_.find(header.tid);
  if (thread == threads_.end()) return;
  if (header.kind == RecordKind::kThreadEnd && thread->second.culprit.obstacle == Obstacle::kNoTimer) {
    const auto end = record.as<protocol::ThreadEnd>();
    thread->second.cpu = Nanoseconds(end.cpu);
    thread->second.culprit.name.assign(end.name, strnlen(end.name, sizeof end.name));
    settle_thread(header.tid);
  } else if (header.kind == RecordKind::kThreadStart || header.kind <= RecordKind::kKernelSample) {
    threads_.erase(thread);
  }
}

void LeftOut::take(const process::ReapedProcess& process, bool is_first) {
  // A program that never had the runtime gets a warning of its own.
  if (!is_first || launches_.contains(process.pid)) note_reaping(process.pid, 0, process.cpu, Obstacle::kNone);
}

void LeftOut::take_news(const protocol::RecordHeader& header, const protocol::FamilyNews& news) {
  const auto pid = static_cast<int>(header.value);
  if (news.cpu < 0 || news.parent < 0 || news.obstacle > Obstacle::kNoTimer) return;
  switch (news.event) {
    case Event::kLaunch:
      // A parent can tell of its child only once that runs.
      if (const auto started = started_at_.find(pid); started != started_at_.end() && started->second >= header.time)
        break;
      if (launches_.size() >= kMostEntries) break;
      launches_[pid != 0 ? pid : -news.parent] = {
          .culprit = {.name = {news.program, strnlen(news.program, sizeof news.program)}, .obstacle = news.obstacle},
          .parent = news.parent,
          .cpu_before = Nanoseconds(news.cpu),
          .is_readable = pid != 0};
      break;
    case Event::kArrival:
      note_arrival(news.parent);
      [[fallthrough]];
    case Event::kFailedLaunch:
      if (started_at_.size() >= kMostEntries) started_at_.clear();
      started_at_[pid] = header.time;
      launches_.erase(pid);
      break;
    case Event::kReaped:
      note_reaping(pid, header.pid, Nanoseconds(news.cpu), news.obstacle);
      break;
    case Event::kUntimed:
      if (threads_.size() < kMostEntries)
        threads_[header.tid] = {.pid = header.pid, .culprit = {true, "", Obstacle::kNoTimer}, .is_certain = true};
      break;
  }
}

void LeftOut::note_arrival(int parent) {
  if (keeper_ == 0) keeper_ = parent;
  if (const auto launch = launches_.find(parent); launch != launches_.end()) {
    launch->second.has_profiled_offspring = true;
  } else if (parent != keeper_ && !shared_.peers.processes.contains(parent)) {
    has_hidden_ancestors_ = true;
  }
}

/// `pid` is 0 for a shell that libc has waited for, and `parent` is 0 for the keeper.
void LeftOut::note_reaping(int pid, int parent, Nanoseconds cpu, Obstacle obstacle) {
  const bool had_runtime = started_at_.erase(pid) > 0 || shared_.peers.processes.contains(pid);
  const auto is_ended_child = [&](const auto& entry) {
    return entry.first > 0 && entry.second.parent == parent && !read_stat(process::process_folder(entry.first));
  };
  const auto known = pid != 0 ? launches_.find(pid) : std::ranges::find_if(launches_, is_ended_child);
  if (known != launches_.end()) {
    const Launch& launch = known->second;
    const bool is_mixed = launch.has_profiled_offspring || has_hidden_ancestors_;
    charge(launch.culprit, (is_mixed ? launch.own_cpu : cpu) - launch.cpu_before);
    launches_.erase(known);
  } else if (pid == 0) {
    if (obstacle != Obstacle::kNone) charge({.name = "/bin/sh", .obstacle = obstacle}, cpu);
  } else if (!had_runtime && !has_hidden_ancestors_) {
    const auto nameless = parent != 0 ? launches_.find(-parent) : launches_.begin();
    charge(nameless != launches_.end() && nameless->first < 0 ? nameless->second.culprit : Culprit{}, cpu);
  }
}

void LeftOut::sweep(const std::map<int, LiveThread>& threads) {
  read_launches();
  std::map<int, std::size_t> counts;
  for (const auto& [tid, thread] : threads) ++counts[thread.pid];
  std::set<int> pids;
  for (const auto& [tid, thread] : threads_) {
    if (pids.size() < kProcessesPerSweep) pids.insert(thread.pid);
  }
  auto entry = counts.upper_bound(swept_up_to_);
  for (std::size_t left = std::min(kProcessesPerSweep, counts.size()); left > 0; --left, ++entry) {
    if (entry == counts.end()) entry = counts.begin();
    swept_up_to_ = entry->first;
    if (process::count_tasks(entry->first) > entry->second) pids.insert(entry->first);
  }
  for (const int pid : pids) read_threads(pid, threads);
}

void LeftOut::read_launches() {
  constexpr std::size_t kLaunchesPerSweep = 16;
  std::size_t left = kLaunchesPerSweep;
  for (auto& [pid, launch] : launches_) {
    if (!launch.is_readable) continue;
    if (left-- == 0) return;
    const std::optional<process::TaskStat> stat = read_stat(process::process_folder(pid));
    launch.is_readable = stat.has_value();
    if (stat) launch.own_cpu = stat->cpu();
  }
}

void LeftOut::read_threads(int pid, const std::map<int, LiveThread>& threads) {
  constexpr std::size_t kThreadsPerSweep = 64;
  const std::vector<int> listed = launches_.contains(pid) ? std::vector<int>{} : process::list_tasks(pid);
  const std::set<int> alive(listed.begin(), listed.end());
  std::vector<int> ended;
  for (const auto& [tid, thread] : threads_) {
    if (thread.pid == pid && !alive.contains(tid)) ended.push_back(tid);
  }
  for (const int tid : ended) settle_thread(tid);

  std::vector<int> suspects;
  std::ranges::copy_if(listed, std::back_inserter(suspects),
                       [&](int tid) { return !threads.contains(tid) || threads_.contains(tid); });
  for (const int tid : std::span(suspects).first(std::min(suspects.size(), kThreadsPerSweep))) {
    const std::optional<process::TaskStat> stat = read_stat(process::task_folder(pid, tid));
    if (!stat || stat->is_ring_worker() || stat->has_ended()) continue;
    const Obstacle obstacle = shared_.losses.threads > 0 ? Obstacle::kMemoryLimit : Obstacle::kNone;
    const auto [entry, is_new] = threads_.try_emplace(tid, UnsampledThread{pid, {true, "", obstacle}});
    UnsampledThread& thread = entry->second;
    // At first sight it may be about to announce itself, or have just taken its leave.
    thread.is_certain = thread.is_certain || !is_new;
    thread.culprit.name = stat->name;
    thread.cpu = stat->cpu();
  }
}

void LeftOut::settle_thread(int tid) {
  const UnsampledThread thread = threads_.extract(tid).mapped();
  if (thread.is_certain) charge(thread.culprit, thread.cpu);
}

void LeftOut::charge(const Culprit& culprit, Nanoseconds cpu) {
  const bool is_believable = cpu > Nanoseconds{} && cpu < std::chrono::years(1);
  if (is_believable && (charges_.size() < kMostEntries || charges_.contains(culprit))) charges_[culprit] += cpu;
}

std::vector<std::string> LeftOut::end_run(Nanoseconds total) {
  while (!threads_.empty()) settle_thread(threads_.begin()->first);
  // Nobody has waited for these, so the kernel has left them out of its total too.
  for (const auto& [pid, launch] : std::exchange(launches_, {})) {
    charge(launch.culprit, launch.own_cpu - launch.cpu_before);
    total += std::max(launch.own_cpu - launch.cpu_before, Nanoseconds{});
  }
  total_ += total;
  started_at_.clear();
  keeper_ = 0;
  has_hidden_ancestors_ = false;
  // The record of an arrival may be among the lost.
  if (shared_.losses.records > 0) return {};
  return warnings_.of(charges_, total_);
}

}  // namespace causal::program
