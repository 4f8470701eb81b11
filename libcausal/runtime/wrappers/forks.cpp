// The ways to copy a process that run no `pthread_atfork` handlers. `forkpty` and `daemon` do run them.
#include <sched.h>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/thread.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

struct CloneStart {
  int (*routine)(void*);
  void* argument;
};

int run_clone(void* argument) {
  const CloneStart start = *static_cast<CloneStart*>(argument);
  continue_in_child();
  const int status = start.routine(start.argument);
  report_process_end();
  return status;
}

}  // namespace

WRAPPER(int, _Fork, ()) {
  if (process.shared == nullptr) return real__Fork();
  prepare_for_fork();
  const int child = real__Fork();
  child == 0 ? continue_in_child() : release_ticks();
  return child;
}

/// Declared with every argument. A child that shares our memory, or has other thread-local data, is left alone.
WRAPPER(int, clone,
        (int (*routine)(void*), void* stack, int flags, void* argument, int* parent_tid, void* tls, int* child_tid)) {
  if (process.shared == nullptr || routine == nullptr || (flags & (CLONE_VM | CLONE_SETTLS)) != 0)
    return real_clone(routine, stack, flags, argument, parent_tid, tls, child_tid);
  CloneStart start{routine, argument};
  prepare_for_fork();
  const int child = real_clone(run_clone, stack, flags, &start, parent_tid, tls, child_tid);
  release_ticks();
  return child;
}

ALIAS(__clone, clone)

}  // namespace causal::runtime
