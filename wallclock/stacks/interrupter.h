#pragma once

#include <memory>
#include <vector>

#include "wallclock/stacks/brief_stop.h"

namespace causal::wallclock {

/// Makes brief stops on threads of its own. A stop comes only when its thread has a core and has left the kernel, and
/// must then be ended at once, so each needs somebody who does nothing but wait for it.
class Interrupter {
 public:
  Interrupter();
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter();

  /// At most one request for a thread may be open. False if there are too many.
  bool request(int pid, int tid, std::size_t stack_bytes);
  /// The stops that were made since the last call.
  std::vector<BriefStop> take();

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace causal::wallclock
