#pragma once

#include <functional>
#include <memory>
#include <span>

#include "libcausal/base/descriptor.h"
#include "libcausal/process/process_memory.h"
#include "wallclock/stacks/brief_stop.h"

namespace causal::wallclock {

/// Makes brief stops in the background. A stop comes only when its thread has a core and has left the kernel, and must
/// then be ended at once, so each needs a worker that does nothing but wait for it.
///
/// The workers are in a process of their own, which sees every stop through even if we are stopped, killed or done.
/// Where Yama lets only ourselves trace, they are threads of ours.
class Interrupter {
 public:
  static constexpr std::size_t kMaxStackBytes = 1 << 20;

  /// Stops come at random times, up to about half a `period` after they were asked for.
  explicit Interrupter(Nanoseconds period) : period_(period) {}
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter();

  /// At most one request for a thread may be open. False if there are too many.
  bool request(const StopRequest& request);
  /// Sets the workers to the open requests.
  void begin();
  /// Hands over the answers since the last call, each with its copy of the stack and its script frames.
  void take(
      const std::function<void(const BriefStop&, process::StackMemory, std::span<const protocol::ScriptFrame>)>& visit);

 private:
  struct Board;
  class Crew;

  void start_workers(int tid);

  Nanoseconds period_;
  std::shared_ptr<Board> board_;
  Descriptor socket_;  ///< Each byte sets one worker going, and its end sends them all home.
  int helper_ = 0;     ///< The workers' process.
  bool has_started_ = false;
};

}  // namespace causal::wallclock
