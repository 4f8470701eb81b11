#pragma once

#include "offcpu/thread_timeline.h"

namespace causal::offcpu {

struct WaitCircumstances {
  bool has_company = false;  ///< The process has other threads, or another process is at work.
  bool waker_is_peer = false;
  double cpu_share = 0;    ///< Of the waiting thread, lately.
  bool is_parked = false;  ///< See `is_parked_by_scheduler`.
};

/// Of a core.
constexpr double kHardlyRuns = 0.01;

/// A wait that lasts this long is taken for a thread with nothing to do.
constexpr std::chrono::seconds kLongWait(1);

/// Whether a wait is for work to arrive, and so holds nothing up unless another thread waits for this one.
bool is_idle(const Block& block, const WaitCircumstances& circumstances);

/// Whether a language's scheduler has put the thread aside, so that no task is waiting with it.
bool is_parked_by_scheduler(const StackTable& stacks, StackId stack);

/// Whether two stacks have a function of the user's in common, as those of threads that take turns do.
bool run_same_code(const StackTable& stacks, StackId one, StackId other);

}  // namespace causal::offcpu
