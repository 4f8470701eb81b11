#pragma once

#include <utility>

#include "libcausal/speedup/host.h"

namespace causal::speedup {

/// When a thread's next fine tick is due. Threads that meet with no call, as at a spin lock, can pause only at ticks,
/// and a pause distorts their meetings unless it is short beside the time between them. All zeros is its first state.
class FineTicks {
 public:
  [[nodiscard]] bool is_pending() const { return due_ != 0; }
  [[nodiscard]] Nanos due() const { return due_; }
  /// How long asking takes, which the end of a pause can hide.
  [[nodiscard]] Nanos asking_time() const { return asking_time_; }

  /// For a thread that will go on at `start`. Periods are drawn at random, so that they keep step with nothing.
  bool ask(Host auto& host, Nanos start, Nanos period) {
    if (drawn_ <= run_) drawn_ = run_ + period / 2 + static_cast<Nanos>(host.random() % period);
    const Nanos due = start + drawn_ - run_;
    const Nanos began = host.now();
    if (!host.ask_for_tick(due)) return false;
    due_ = due;
    asking_time_ = (asking_time_ + std::min(host.now() - began, 2 * asking_time_ + kMicrosecond)) / 2;
    return true;
  }

  void cancel(Host auto& host) {
    if (std::exchange(due_, 0) != 0) host.cancel_tick();
  }

  void run(Nanos time) { run_ += time; }

  /// The tick has come. Returns the time that it stands for.
  Nanos take() {
    due_ = drawn_ = 0;
    return std::exchange(run_, 0);
  }

 private:
  Nanos due_;
  Nanos drawn_;
  Nanos run_;
  Nanos asking_time_;
};

}  // namespace causal::speedup
