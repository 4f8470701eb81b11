#pragma once

#include <atomic>
#include <optional>

#include "wallclock/stacks/processor.h"

namespace causal::wallclock {

/// A thread that ptrace stops, and that goes on as if nothing had happened.
///
/// It is traced only for this moment: a lasting tracer would see, and delay, its signals.
class TracedThread {
 public:
  /// If it `is_traced` after this, it must be stopped, since only then can it be let go.
  explicit TracedThread(int tid);
  TracedThread(const TracedThread&) = delete;
  TracedThread& operator=(const TracedThread&) = delete;
  ~TracedThread();

  /// Returns when the thread has stopped, which may take as long as a disk does.
  void stop();

  [[nodiscard]] bool is_traced() const { return is_traced_; }
  /// We may not trace it, or another tracer has it.
  [[nodiscard]] bool was_refused() const { return was_refused_; }
  /// Nothing if it has ended, or job control has stopped it.
  [[nodiscard]] const std::optional<outside::StoppedThread>& state() const { return state_; }
  /// Whether it stopped in a call that was about to sleep, or that slept already.
  [[nodiscard]] bool was_waiting() const;

  /// Has a call that the stop broke off start again, or do the rest of its work, which lasts as long as that call would
  /// have. Meanwhile `is_needed` is set: the thread's registers are not its own, so its tracer must not end.
  void mend_call(std::atomic<bool>& is_needed);

 private:
  enum class Stop { kEnded, kOurs, kCall, kSignal, kJobControl };

  Stop await_stop();
  std::optional<long> make_call(const outside::SystemCall& call);

  int tid_;
  int signal_ = 0;  ///< One of the program's own, to be delivered.
  bool is_traced_ = false;
  bool was_refused_ = false;
  std::optional<outside::StoppedThread> state_;
};

}  // namespace causal::wallclock
