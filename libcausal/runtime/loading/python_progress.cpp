#include "libcausal/runtime/loading/python_progress.h"

#include "libcausal/languages/python_calls/python_calls.h"
#include "libcausal/runtime/thread.h"
#include "libcausal/runtime/wrappers/progress.h"

namespace causal::runtime {

namespace python_calls = languages::python_calls;

void start_python_progress() {
  if (!process.settings.has_patches && !process.settings.is_standby) return;
  python_calls::start({&process.shared->searches, &process.shared->points, visit_probe},
                      !process.settings.is_standby || !is_abandoned(now()));
}

void follow_python_progress_at_tick(bool is_there) {
  if (process.settings.is_standby) python_calls::follow(is_there, python_calls::Moment::kTick);
}

void follow_python_progress_at(const Call& call) {
  // Not a write: Python's signal handler makes one, wherever the thread is.
  const bool is_input = call.kind == protocol::WaitKind::kOther && (call.receives || !call.wakes);
  if ((is_input || call.kind == protocol::WaitKind::kSleep) && locals.thread->is_enrolled())
    python_calls::follow(true, python_calls::Moment::kBeforeWait);
}

}  // namespace causal::runtime
