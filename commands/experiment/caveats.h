#pragma once

#include <map>
#include <vector>

#include "commands/experiment/named_targets.h"
#include "experiments/plan/hot_lock.h"
#include "experiments/plan/polling.h"
#include "libcausal/profile/profile.h"
#include "libcausal/protocol/shared.h"
#include "wallclock/stolen_time.h"

namespace causal {

/// The sum of the threads' counters over some time.
struct ThreadTotals {
  Nanoseconds in_target{};
  Nanoseconds asked_sleep{};
  Nanoseconds held{};
  std::uint64_t lock_waits = 0;
  std::uint64_t paced_waits = 0;
  std::uint64_t visits = 0;
};

/// Gathers signs that a prediction cannot hold, and says so.
class Caveats {
 public:
  void note_pair(const Pair& pair, PointId primary, const ThreadTotals& baseline, const ThreadTotals& experiment);
  void note_usage(const std::vector<Usage>& usage);
  /// Time off the CPU that no wrapper saw, waiting for a core included.
  void note_unseen(Nanoseconds time) { unseen_ += time; }
  /// A CPU sample from a baseline. In experiments, pauses make threads spin that otherwise would not.
  void note_baseline_sample(ThreadId thread, bool spins);

  [[nodiscard]] std::vector<Warning> warnings(const Profile& profile, const protocol::Shared& shared,
                                              bool virtual_clock) const;
  [[nodiscard]] bool paces_itself() const;

 private:
  struct Spinning {
    int samples = 0;
    int spins = 0;
  };

  [[nodiscard]] bool threads_take_turns_to_spin() const;

  std::map<ThreadId, Spinning> spinning_;
  std::map<TargetId, PollingJudge> polling_;
  std::map<TargetId, HotLockJudge> hot_locks_;
  ThreadTotals baselines_;
  ThreadTotals experiments_;
  Nanoseconds baseline_time_{};
  Nanoseconds cpu_{};
  Nanoseconds blocked_{};
  Nanoseconds runqueue_{};
  Nanoseconds throttled_{};
  Nanoseconds unseen_{};
  CoreTime cores_at_start_ = read_core_time();
};

/// Why a named target's result is empty, or does not mean what it seems to.
std::vector<Warning> review_named_targets(const NamedTargets& targets, bool has_ended);

}  // namespace causal
