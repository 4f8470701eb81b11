#pragma once

namespace causal::wallclock {

/// While it lives, the calling thread wakes when it asked to. With the usual slack it would wake together with the
/// program's timers, and with the usual time slice only when a thread of the program gives up its core.
/// Children inherit both settings, so start none meanwhile.
class PromptWakeups {
 public:
  PromptWakeups();
  PromptWakeups(const PromptWakeups&) = delete;
  PromptWakeups& operator=(const PromptWakeups&) = delete;
  ~PromptWakeups();

 private:
  int slack_;
};

}  // namespace causal::wallclock
