#include "libcausal/runtime/loading/script_progress.h"

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

void follow_searches(Occasion occasion, bool has_live_profiler) {
  if (const Interpreter* const running = interpreter())
    running->follow_searches(has_live_profiler || !process.settings.is_standby, occasion);
}

void follow_searches_at(const Call& call) {
  // Not a write: Python's signal handler makes one, wherever the thread is.
  const bool is_input = call.kind == protocol::WaitKind::kOther && (call.receives || !call.wakes);
  if ((is_input || call.kind == protocol::WaitKind::kSleep) && locals.thread->is_enrolled())
    follow_searches(Occasion::kBeforeWait, true);
}

}  // namespace causal::runtime
