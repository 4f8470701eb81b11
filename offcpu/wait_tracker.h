// The timelines of all threads, and the blame that passes between them. Pure: times are arguments.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "offcpu/thread_timeline.h"

namespace causal::offcpu {

/// Threads are named by tid, and samples by `ThreadId`.
class WaitTracker {
 public:
  /// A wait is held back for up to `patience` to learn who ends it.
  WaitTracker(StackTable& stacks, Nanoseconds patience) : stacks_(stacks), patience_(patience) {}

  /// The reference is good until `end`.
  ThreadTimeline& add(int pid, int tid, ThreadId id);
  /// Waits that are over stay with the old id.
  void set_id(int tid, ThreadId id);
  void end(int tid, Nanoseconds time);
  [[nodiscard]] bool is_live(int tid) const;
  [[nodiscard]] bool has_just_ended(int tid) const { return threads_.contains(tid) && !is_live(tid); }

  /// As on the timeline, and notes whether others wait for the same object.
  void saw_blocked(int tid, Nanoseconds time, Nanoseconds gap, const Wait& wait);

  /// Marks the waits of threads that wait for each other, and returns the cycles that are new.
  std::vector<std::vector<int>> find_deadlocks();
  /// Adds the samples of the settled waits whose cause is known or never will be.
  void release(Nanoseconds now, std::vector<Sample>& samples);
  void release_all(std::vector<Sample>& samples);

 private:
  struct Tracked {
    int pid = 0;
    ThreadId id = 0;
    std::optional<Nanoseconds> ended;
    ThreadTimeline timeline;
  };

  [[nodiscard]] bool is_ready(const Block& block, Nanoseconds now) const;
  void send(const Tracked& thread, Block& block, std::vector<Sample>& samples);
  [[nodiscard]] std::optional<Cause> cause_at(int tid, Nanoseconds time) const;
  bool only_peers_run(int pid, StackId stack, Nanoseconds time);
  Block* endless_block(int tid);

  StackTable& stacks_;
  Nanoseconds patience_;
  std::unordered_map<int, Tracked> threads_;
  std::unordered_set<int> threaded_;  ///< The processes that have had a second thread.
  std::unordered_set<int> at_work_;   ///< Two at most of the processes that have been seen at work.
  std::map<std::pair<int, std::uint64_t>, int> last_waiter_;  ///< By pid and object.
  std::map<std::pair<int, StackId>, bool> only_peers_run_;    ///< For one release.
};

/// A stack of one frame that stands for time whose stack is not known.
StackId placeholder_stack(StackTable& stacks, const char* name);

}  // namespace causal::offcpu
