#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "libcausal/base/descriptor.h"
#include "libcausal/base/sent_signal.h"
#include "libcausal/base/units.h"
#include "libcausal/process/keeper.h"
#include "libcausal/process/launch_options.h"
#include "libcausal/process/preload_folder.h"
#include "libcausal/process/reaped_process.h"
#include "libcausal/process/signal_relay.h"

namespace causal::process {

/// Lets this process open as many files as it may. Programs that it starts get the limit that it had.
void raise_open_file_limit();

/// A launched program and all of its descendants.
class ProcessTree {
 public:
  /// `preload` is null to run the program as it is. Throws `Error` if it cannot start.
  ProcessTree(const LaunchOptions& options, const std::string& program, const PreloadFolder* preload);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  /// Kills what still runs.
  ~ProcessTree();

  /// Sleeps for `longest` at most, and says whether any process is left.
  bool wait(Nanoseconds longest);
  [[nodiscard]] bool is_running() const { return !ended_.has_value(); }

  /// Leaves what still runs to itself.
  void release();

  /// To the first process or, once that is gone, to all that are left; but to none that has had the signal too.
  /// Those that `catch_signals` catches go this way by themselves.
  void pass_on(const SentSignal& signal) const;
  void signal_all(int signal) const { signal_all_but({signal}, 0); }
  [[nodiscard]] bool contains(int pid) const;

  [[nodiscard]] int first_pid() const { return first_; }
  /// As a shell gives it: 128 plus the signal for a process that was killed.
  [[nodiscard]] int status() const;
  /// The signal that killed the first process, or 0.
  [[nodiscard]] int fatal_signal() const;
  [[nodiscard]] bool first_has_ended() const { return wait_status_.has_value(); }
  /// Readings of the monotonic clock.
  [[nodiscard]] Nanoseconds started() const { return started_; }
  [[nodiscard]] std::optional<Nanoseconds> ended() const { return ended_; }
  /// Of the processes that have ended, by the kernel's count.
  [[nodiscard]] Nanoseconds cpu() const { return cpu_; }
  std::vector<ReapedProcess> take_reaped() { return std::exchange(reaped_, {}); }

 private:
  KeeperReport read_report();
  void signal_all_but(const SentSignal& signal, pid_t spared_group) const;

  Descriptor reports_;
  Descriptor relay_;
  std::optional<SignalRoute> route_;
  int keeper_ = 0;
  int first_ = 0;
  std::optional<int> wait_status_;
  Nanoseconds started_{};
  std::optional<Nanoseconds> ended_;
  Nanoseconds cpu_{};
  std::vector<ReapedProcess> reaped_;
};

}  // namespace causal::process
