#include "offcpu/wait_tracker.h"

#include <algorithm>
#include <utility>

#include "offcpu/idleness.h"

namespace causal::offcpu {

StackId placeholder_stack(StackTable& stacks, const char* name) {
  return stacks.intern(Stack{stacks.intern(Frame{.function = name})});
}

ThreadTimeline& WaitTracker::add(int pid, int tid, ThreadId id) {
  // The thread that survives `exec` keeps its past.
  Tracked& thread = threads_[tid];
  thread.pid = pid;
  thread.id = id;
  thread.ended.reset();
  if (tid != pid) threaded_.insert(pid);
  return thread.timeline;
}

void WaitTracker::set_id(int tid, ThreadId id) {
  Tracked& thread = threads_.at(tid);
  std::deque<Block>& blocks = thread.timeline.blocks();
  for (auto block = blocks.rbegin(); block != blocks.rend() && !block->thread; ++block) {
    if (!block->open) block->thread = thread.id;
  }
  thread.id = id;
}

void WaitTracker::end(int tid, Nanoseconds time) {
  Tracked& thread = threads_.at(tid);
  thread.ended = time;
  thread.timeline.close(time, placeholder_stack(stacks_, "[waits too brief to be seen]"));
}

bool WaitTracker::is_live(int tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() && !found->second.ended;
}

void WaitTracker::saw_blocked(int tid, Nanoseconds time, Nanoseconds gap, const Wait& wait) {
  Tracked& thread = threads_.at(tid);
  thread.timeline.saw_blocked(time, gap, wait);
  if (wait.kind != Activity::kCondition || wait.object == 0) return;
  const auto other = threads_.find(std::exchange(last_waiter_[{thread.pid, wait.object}], tid));
  if (other == threads_.end() || other->first == tid) return;
  if (Block* block = other->second.timeline.open_block(); block != nullptr && block->wait.object == wait.object) {
    block->shared = thread.timeline.open_block()->shared = true;
  }
}

/// The thread's wait, if only another thread can end it and it has lasted a while.
Block* WaitTracker::endless_block(int tid) {
  constexpr std::chrono::milliseconds kSuspiciouslyLong(20);
  const auto found = threads_.find(tid);
  Block* block = found == threads_.end() ? nullptr : found->second.timeline.open_block();
  const bool endless = block != nullptr && block->wait.holder != 0 && !block->wait.has_deadline &&
                       block->last - block->first >= kSuspiciouslyLong;
  return endless ? block : nullptr;
}

std::vector<std::vector<int>> WaitTracker::find_deadlocks() {
  std::vector<std::vector<int>> cycles;
  std::unordered_set<int> visited;
  for (const auto& [start, thread] : threads_) {
    std::vector<int> path;
    int tid = start;
    for (const Block* block = nullptr; (block = endless_block(tid)) != nullptr && visited.insert(tid).second;) {
      path.push_back(tid);
      tid = block->wait.holder;
    }
    path.erase(path.begin(), std::ranges::find(path, tid));
    if (path.empty() || endless_block(tid)->deadlocked) continue;

    // Glimpses are taken one by one, so only waits that were all seen to last through one moment prove a cycle.
    Nanoseconds latest_first = Nanoseconds::min();
    Nanoseconds earliest_last = Nanoseconds::max();
    for (const int member : path) {
      latest_first = std::max(latest_first, endless_block(member)->first);
      earliest_last = std::min(earliest_last, endless_block(member)->last);
    }
    if (latest_first >= earliest_last) continue;
    for (const int member : path) endless_block(member)->deadlocked = true;
    std::rotate(path.begin(), std::ranges::min_element(path), path.end());
    cycles.push_back(std::move(path));
  }
  return cycles;
}

bool WaitTracker::is_ready(const Block& block, Nanoseconds now) const {
  constexpr std::chrono::milliseconds kLongestAnswer(200);
  if (block.deadlocked) return true;
  const bool awaits_waker = block.wait.waker_expected && !block.answered && block.wait.holder == 0;
  if (!block.open) return !awaits_waker || now - block.last > kLongestAnswer;
  return block.last - block.first >= kLongWait && (!awaits_waker || now - block.unsent_from >= patience_);
}

void WaitTracker::release(Nanoseconds now, std::vector<Sample>& samples) {
  only_peers_run_.clear();
  for (const auto& [tid, thread] : threads_) {
    if (at_work_.size() < 2 && !thread.ended && thread.timeline.cpu_share() >= kHardlyRuns) at_work_.insert(thread.pid);
  }
  for (auto& [tid, thread] : threads_) {
    for (Block& block : thread.timeline.blocks()) {
      if (block.weight > Nanoseconds{} && is_ready(block, now)) send(thread, block, samples);
    }
  }
  const Nanoseconds horizon = now - patience_ - 2 * kLongWait;
  std::erase_if(threads_, [&](const auto& entry) { return entry.second.ended.value_or(now) < horizon; });
  std::erase_if(threaded_, [&](int pid) { return !threads_.contains(pid); });
  for (auto& [tid, thread] : threads_) thread.timeline.forget_before(horizon);
  std::erase_if(last_waiter_, [&](const auto& entry) {
    const auto waiter = threads_.find(entry.second);
    const Block* block = waiter == threads_.end() ? nullptr : waiter->second.timeline.open_block();
    return block == nullptr || block->wait.object != entry.first.second;
  });
}

void WaitTracker::release_all(std::vector<Sample>& samples) {
  only_peers_run_.clear();
  for (auto& [tid, thread] : threads_) {
    for (Block& block : thread.timeline.blocks()) {
      if (block.weight > Nanoseconds{}) send(thread, block, samples);
    }
  }
}

std::optional<Cause> WaitTracker::cause_at(int tid, Nanoseconds time) const {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return std::nullopt;
  Cause cause =
      found->second.timeline.doing_at(time).value_or(Cause{.stack = placeholder_stack(stacks_, "[stack not seen]")});
  cause.thread = found->second.id;
  return cause;
}

/// Where nobody says who ended a wait, it must have been a peer if no other kind of thread has run at about that time.
bool WaitTracker::only_peers_run(int pid, StackId stack, Nanoseconds time) {
  const auto [known, is_new] = only_peers_run_.try_emplace({pid, stack});
  if (!is_new) return known->second;
  return known->second = std::ranges::none_of(threads_, [&](const auto& entry) {
           const Tracked& other = entry.second;
           if (other.pid != pid || !other.timeline.has_run_since(time - kLongWait)) return false;
           const std::optional<Cause> doing = other.timeline.doing_at(time);
           return doing && !run_same_code(stacks_, stack, doing->stack);
         });
}

/// Cuts the wait where its cause moved on to something else.
void WaitTracker::send(const Tracked& thread, Block& block, std::vector<Sample>& samples) {
  constexpr std::uint32_t kMaxSlices = 32;
  const int blamed = block.wait.holder != 0 ? block.wait.holder : block.waker;
  const std::uint32_t slices = blamed == 0 ? 1 : std::clamp(block.glimpses, 1U, kMaxSlices);
  const Nanoseconds span = block.last - block.unsent_from;
  const std::size_t first = samples.size();
  const bool has_company = threaded_.contains(thread.pid) || at_work_.size() > at_work_.count(thread.pid);
  WaitCircumstances circumstances{has_company, false, thread.timeline.cpu_share()};
  circumstances.is_parked = is_parked_by_scheduler(stacks_, block.wait.stack);
  if (block.shared && blamed == 0 && !block.open && !block.wait.has_deadline) {
    circumstances.waker_is_peer = only_peers_run(thread.pid, block.wait.stack, block.last);
  }

  for (std::uint32_t slice = 0; slice < slices; ++slice) {
    const std::optional<Cause> cause = cause_at(blamed, block.unsent_from + span * (2 * slice + 1) / (2 * slices));
    if (samples.size() == first || samples.back().cause != cause) {
      samples.push_back({block.thread.value_or(thread.id), block.wait.stack, block.wait.kind, {}, 0, 0, cause});
      circumstances.waker_is_peer |= block.shared && cause && run_same_code(stacks_, block.wait.stack, cause->stack);
    }
    Sample& sample = samples.back();
    sample.time = block.end - span * (slices - slice - 1) / slices;
    sample.weight += static_cast<double>(block.weight.count()) / slices;
    sample.count += block.glimpses * (slice + 1) / slices - block.glimpses * slice / slices;
  }
  for (std::size_t index = first; index < samples.size(); ++index) {
    samples[index].idle = is_idle(block, circumstances);
    samples[index].deadlocked = block.deadlocked;
    samples[index].untraced = block.wait.untraced;
  }
  block.weight = {};
  block.glimpses = 0;
  block.unsent_from = block.last;
}

}  // namespace causal::offcpu
