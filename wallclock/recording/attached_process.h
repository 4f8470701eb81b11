#pragma once

#include "wallclock/recording/symbol_namer.h"
#include "wallclock/recording/unseen_threads.h"
#include "wallclock/sampler/process_follower.h"
#include "wallclock/stacks/prompt_wakeups.h"

namespace causal::wallclock {

/// Prime, and lower than for a launched program, since a sample from outside costs ten times as much.
constexpr int kAttachedSampleHz = 199;

struct AttachOptions {
  int pid = 0;
  int rate = kAttachedSampleHz;
  bool no_perf = false;
  symbols::Scope scope;
};

/// A process that was running already, turning into a profile. It is left as it was found.
class AttachedProcess {
 public:
  /// Throws `Error` if the process cannot be watched. `profile` must outlive this.
  AttachedProcess(const AttachOptions& options, Profile& profile);

  /// Does what is due, and returns how long the caller may sleep.
  Nanoseconds sample();
  [[nodiscard]] bool is_alive() const { return follower_.has_processes(); }
  [[nodiscard]] Nanoseconds now() const { return sampler_.now(); }
  [[nodiscard]] int pid() const { return pid_; }

  /// As `WallSampler::publish`.
  std::vector<std::vector<int>> publish();
  /// As `WallSampler::settle`.
  void settle() { sampler_.settle(); }
  void finish();

 private:
  Profile& profile_;
  int pid_;
  PromptWakeups prompt_;
  symbols::Symbolizer symbolizer_;
  SymbolNamer namer_;
  WallSampler sampler_;
  ProcessFollower follower_;
  UnseenThreads unseen_;
};

}  // namespace causal::wallclock
