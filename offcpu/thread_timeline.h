// One thread's recent past, as glimpses of it and the kernel's totals tell it.
//
//   truth      --run--|======= wait =======|--run--|= wait =|--run--
//   glimpses      r      b      b      b       r       b       r
//   certain              |-------------|
//   margin            |--|             |---|       |-------|
//
// Between two glimpses of the same wait the thread certainly slept. Half of each gap around them is a guess, and the
// guesses are scaled so that the waits add up to the blocked time that the kernel's counters leave.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "offcpu/wait.h"

namespace causal::offcpu {

/// A wait from its first glimpse to its last.
struct Block {
  Wait wait;
  Nanoseconds first{};
  Nanoseconds last{};
  bool open = true;       ///< Not yet seen to be over.
  bool answered = false;  ///< The runtime has reported its end.
  int waker = 0;
  bool shared = false;  ///< Another thread was waiting for the same object.
  bool deadlocked = false;
  std::optional<ThreadId> thread;  ///< Where the thread has taken another name since.

  // Since the last `settle`.
  Nanoseconds certain{};
  Nanoseconds margin{};

  // Settled, and not yet in a sample.
  Nanoseconds weight{};
  std::uint32_t glimpses = 0;
  Nanoseconds unsent_from{};
  Nanoseconds end{};
};

/// A glimpse of the thread on a core.
struct CpuPoint {
  Nanoseconds time{};
  StackId stack = 0;
  Activity activity = Activity::kUser;
};

class ThreadTimeline {
 public:
  // Glimpses come in time order. `gap` is the time that one stands for, since the one before.
  void saw_running(Nanoseconds gap);
  void saw_blocked(Nanoseconds time, Nanoseconds gap, const Wait& wait);
  /// The thread has not been on a core since the last glimpse, which found it blocked.
  void saw_unchanged(Nanoseconds time, int holder);
  /// These may come late, and out of order.
  void saw_on_cpu(const CpuPoint& point);
  void was_woken(Nanoseconds time, int waker);

  /// Shares out an interval's blocked time among its waits, and returns samples for its run-queue time.
  std::vector<Sample> settle(const Usage& usage);
  /// For a thread that has ended: gives what no glimpse accounts for to its last wait, or else to `unseen`.
  void close(Nanoseconds time, StackId unseen);
  void forget_before(Nanoseconds time);

  /// The thread's stack and activity at about that time. `Cause::thread` is left to the caller.
  [[nodiscard]] std::optional<Cause> doing_at(Nanoseconds time) const;
  [[nodiscard]] Block* open_block() { return blocks_.empty() || !blocks_.back().open ? nullptr : &blocks_.back(); }
  [[nodiscard]] std::deque<Block>& blocks() { return blocks_; }
  [[nodiscard]] bool was_on_cpu_since(Nanoseconds time) const { return !points_.empty() && points_.back().time > time; }
  [[nodiscard]] bool has_run_since(Nanoseconds time) const {
    return was_on_cpu_since(time) || (blocks_.size() > 1 && blocks_.back().first > time);
  }
  /// The share of its last interval that the thread spent on a core.
  [[nodiscard]] double cpu_share() const { return cpu_share_; }

 private:
  void end_block(Nanoseconds gap);
  std::vector<Sample> spread_runqueue(const Usage& usage);
  void weigh_blocks(const Usage& usage);
  [[nodiscard]] std::deque<Block>::iterator first_unsettled();

  std::deque<Block> blocks_;
  std::deque<CpuPoint> points_;
  Nanoseconds settled_to_ = Nanoseconds::min();
  Nanoseconds unplaced_blocked_{};
  Nanoseconds unplaced_runqueue_{};
  double cpu_share_ = 0;
};

}  // namespace causal::offcpu
