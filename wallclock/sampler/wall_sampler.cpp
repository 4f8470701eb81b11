#include "wallclock/sampler/wall_sampler.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "libcausal/base/clock.h"
#include "libcausal/process/task_list.h"

namespace causal::wallclock {
namespace {

using std::chrono::milliseconds;

/// A thread that has not run for this long is quiet. Quiet threads take turns to be looked at, so that a thousand cost
/// no more than a few.
constexpr milliseconds kQuietAfter(250);
constexpr double kQuietGlimpsesPerSecond = 200;
constexpr std::size_t kFewQuietThreads = 8;

constexpr std::size_t kBatch = 16;
constexpr milliseconds kGap(400);
/// A crowd of sleepers would otherwise fill the profile.
constexpr milliseconds kCrowdGap(5000);
constexpr std::size_t kCrowd = 64;

/// A launched thread's last record may be read a little after it is seen to be gone.
constexpr milliseconds kWaitForTotals(300);

Nanoseconds own_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

}  // namespace

WallSampler::WallSampler(Profile& profile, StackNamer& namer, const SamplerOptions& options)
    : profile_(profile),
      origin_(options.origin),
      unwinder_(namer),
      tracker_(profile.stacks, options.patience),
      shared_{profile,
              tracker_,
              {unwinder_, options.origin, from_seconds(1.0 / options.rate), options.use_perf,
               languages::kernel::KernelFrames(profile.stacks)}},
      pacer_(options.rate, options.is_attached),
      own_cpu_(own_cpu_time()) {}

Nanoseconds WallSampler::now() const { return monotonic_now() - origin_; }

void WallSampler::add(const WatchedThread& thread) {
  if (!throttle_) throttle_.emplace(thread.metered.pid, thread.metered.since);
  WatchedThread counted = thread;
  counted.metered.use_perf = shared_.cpu.use_perf;
  const auto [entry, is_new] = threads_.try_emplace(thread.metered.tid, counted, shared_);
  if (!is_new) return;
  list(List::kActive).push_back(&entry->second);
  ++processes_[thread.metered.pid].threads;
}

std::size_t WallSampler::thread_count(int pid) const {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? 0 : found->second.threads;
}

ThreadWatch* WallSampler::find(int tid) {
  const auto found = threads_.find(tid);
  return found == threads_.end() ? nullptr : &found->second.watch;
}

void WallSampler::end(int tid, Nanoseconds time, const protocol::ThreadEnd& totals) {
  if (const auto found = threads_.find(tid); found != threads_.end()) remove(found->second, time, &totals);
}

void WallSampler::remove(Entry& entry, Nanoseconds time, const protocol::ThreadEnd* totals) {
  const MeteredThread thread = entry.watch.thread().metered;
  entry.watch.end(time, totals);
  std::deque<Entry*>& members = list(entry.list);
  members.erase(std::ranges::find(members, &entry));
  threads_.erase(thread.tid);
  Process& process = processes_[thread.pid];
  process.alive_at = std::max(process.alive_at, time);
  if (--process.threads > 0) return;
  processes_.erase(thread.pid);
  unwinder_.forget(thread.pid);
}

/// A sleeper that died with its process slept until then, however long ago we last looked at it.
Nanoseconds WallSampler::silent_end(ThreadWatch& watch) {
  const int pid = watch.thread().metered.pid;
  const offcpu::Block* block = watch.timeline().open_block();
  const Nanoseconds alive_at = processes_[pid].alive_at;
  if (block == nullptr || alive_at <= watch.seen_at() ||
      (watch.thread().slot == nullptr && process::count_tasks(pid) > 1)) {
    return watch.seen_at();
  }
  watch.timeline().saw_unchanged(alive_at, block->wait.holder);
  return alive_at;
}

void WallSampler::saw_on_cpu(int tid, const offcpu::CpuPoint& point) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  Entry& entry = found->second;
  entry.watch.saw_on_cpu(point);
  if (entry.list != List::kQuiet || point.time < entry.watch.seen_at()) return;
  std::erase(list(List::kQuiet), &entry);
  entry.watch.glimpse();
  file(entry, now(), Nanoseconds::max());
}

void WallSampler::sample() {
  const Nanoseconds time = now();
  if (time < next_round_) return;
  take_round(time);
  const Nanoseconds cpu = own_cpu_time();
  // Rounds make way for a busy program, unless its CPU samples depend on them.
  const Nanoseconds gap =
      pacer_.next_gap(cpu - std::exchange(own_cpu_, cpu), running_ < profile_.cores || took_cpu_stacks_);
  next_round_ = time + gap;
}

void WallSampler::take_round(Nanoseconds time) {
  const auto share = static_cast<std::size_t>(kQuietGlimpsesPerSecond * to_seconds(pacer_.period()));
  const std::size_t waiting = list(List::kQuiet).size();
  const std::size_t quiet = std::min(waiting, std::max(waiting > kCrowd ? 1 : kFewQuietThreads, share));
  // A few threads at a time, so that their stacks are still there when we come to copy them.
  const auto visit_first = [&](List which, std::size_t count, Nanoseconds reach) {
    for (std::size_t batch = 0; (batch = std::min(count, kBatch)) > 0; count -= batch) {
      for (std::size_t index = 0; index < batch; ++index) list(which)[index]->watch.glimpse();
      for (std::size_t index = 0; index < batch; ++index) {
        Entry& entry = *list(which).front();
        list(which).pop_front();
        file(entry, time, reach);
      }
    }
  };
  running_ = 0;
  // If we were held up, what we see now says little about the meantime.
  visit_first(List::kActive, list(List::kActive).size(), 3 * pacer_.period());
  visit_first(List::kQuiet, quiet, Nanoseconds::max());

  take_cpu_stacks();
  ask_for_stops();
  while (!list(List::kGone).empty()) {
    Entry& entry = *list(List::kGone).front();
    if (entry.watch.thread().slot != nullptr && time - entry.gone_at < kWaitForTotals) break;
    remove(entry, silent_end(entry.watch), nullptr);
  }
}

void WallSampler::take_cpu_stacks() {
  took_cpu_stacks_ = false;
  const auto cpu_of = [&](int tid) {
    took_cpu_stacks_ = true;
    ThreadWatch* const watch = find(tid);
    return watch == nullptr ? nullptr : watch->outside_cpu();
  };
  shared_.cpu.perf.drain([&](StackSnapshot& snapshot) {
    if (OutsideCpu* const cpu = cpu_of(snapshot.tid)) cpu->take(snapshot);
  });
  shared_.cpu.interrupter.take(
      [&](const BriefStop& stop, process::StackMemory stack, std::span<const protocol::ScriptFrame> script) {
        if (OutsideCpu* const cpu = cpu_of(stop.tid)) cpu->take(stop, std::move(stack), script);
      });
}

/// There may not be room for all, so the first to ask is another each time.
void WallSampler::ask_for_stops() {
  const std::deque<Entry*>& active = list(List::kActive);
  const std::size_t first = random_();
  for (std::size_t step = 0; step < active.size(); ++step) {
    OutsideCpu* const cpu = active[(first + step) % active.size()]->watch.outside_cpu();
    if (cpu != nullptr && cpu->wants_stop()) cpu->ask_for_stop();
  }
  shared_.cpu.interrupter.begin();
}

/// Studies the glimpse of an entry that is in no list, and puts it in the one where it now belongs.
void WallSampler::file(Entry& entry, Nanoseconds time, Nanoseconds reach) {
  ThreadWatch& watch = entry.watch;
  watch.study(time, reach);
  const ThreadWatch::Seen seen = watch.seen();
  if (seen == ThreadWatch::Seen::kRunning) ++running_;
  const bool was_quiet = entry.list == List::kQuiet;
  entry.list = time - watch.changed_at() > kQuietAfter ? List::kQuiet : List::kActive;
  if (seen == ThreadWatch::Seen::kGone) entry.list = List::kGone;
  list(entry.list).push_back(&entry);
  if (seen == ThreadWatch::Seen::kGone) {
    entry.gone_at = now();
    return;
  }
  processes_[watch.thread().metered.pid].alive_at = time;

  const bool in_crowd = was_quiet && entry.list == List::kQuiet && list(List::kQuiet).size() > kCrowd;
  if (time - watch.settled_at() >= (in_crowd ? kCrowdGap : kGap)) watch.settle();
}

void WallSampler::settle() {
  const bool is_crowded = list(List::kQuiet).size() > kCrowd;
  for (auto& [tid, entry] : threads_) {
    const bool is_due = entry.list == List::kActive || (entry.list == List::kQuiet && !is_crowded);
    if (is_due && entry.watch.seen_at() > entry.watch.settled_at()) entry.watch.settle();
  }
}

void WallSampler::publish_usage() {
  if (throttle_) throttle_->apportion(shared_.usage, now());
  profile_.usage.insert(profile_.usage.end(), shared_.usage.begin(), shared_.usage.end());
  shared_.usage.clear();
}

std::vector<std::vector<int>> WallSampler::publish() {
  publish_usage();
  std::vector<std::vector<int>> deadlocks = tracker_.find_deadlocks();
  tracker_.release(now(), profile_.samples);
  return deadlocks;
}

void WallSampler::finish() {
  const Nanoseconds time = now();
  for (auto& [tid, entry] : threads_) {
    if (entry.list != List::kGone) entry.watch.glimpse();
    entry.watch.study(time, Nanoseconds::max());
  }
  take_cpu_stacks();
  tracker_.find_deadlocks();
  for (auto& [tid, entry] : threads_) entry.watch.end(silent_end(entry.watch), nullptr);
  for (std::deque<Entry*>& members : lists_) members.clear();
  threads_.clear();
  processes_.clear();
  publish_usage();
  tracker_.release_all(profile_.samples);
}

std::vector<MeteredThread> WallSampler::active_threads() const {
  std::vector<MeteredThread> threads;
  for (const Entry* entry : lists_[static_cast<int>(List::kActive)]) threads.push_back(entry->watch.thread().metered);
  return threads;
}

}  // namespace causal::wallclock
