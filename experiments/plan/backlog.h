#pragma once

#include <cstdint>
#include <map>

#include "libcausal/base/units.h"

namespace causal::experiments {

struct ThreadLoad {
  Nanoseconds work{};       ///< CPU time less pauses and synchronisation.
  std::uint64_t calls = 0;  ///< That may wake or block.
  Nanoseconds between_calls{};
};

/// What the threads did in one window.
struct WindowLoad {
  std::uint64_t visits = 0;
  std::map<int, ThreadLoad> threads;
};

/// Tells whether a target's windows see a queue drain or fill rather than a steady state.
///
/// In a steady state each thread does the same work for each visit, whatever is virtually sped up. While a queue
/// changes, those on its far side do less or more. Spinning changes CPU time alone, and contention changes the number
/// of calls alone, so both must move together.
class BacklogJudge {
 public:
  void observe(const WindowLoad& baseline, const WindowLoad& experiment);
  [[nodiscard]] bool sees_backlog() const;
  /// For a program whose queues make a call only to sleep or to wake, so that calls tell nothing of the work done.
  [[nodiscard]] bool sees_backlog_in_work() const;

 private:
  /// Of the relative changes in one thread's load per visit.
  struct Shifts {
    double pairs = 0;
    double work = 0;
    double work_squares = 0;
    double calls = 0;
    double call_squares = 0;
    double call_count = 0;
    double excess_calls = 0;
  };

  std::map<int, Shifts> threads_;
  double baseline_work_ = 0;
  double experiment_work_ = 0;
};

}  // namespace causal::experiments
