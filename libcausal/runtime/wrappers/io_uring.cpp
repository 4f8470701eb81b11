// liburing makes its system calls inline, so its own entry points are all that can be seen.
#include "libcausal/runtime/loading/library_bindings.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {

// No entry point takes more words than its wrapper passes on.
#define RING_WRAPPER(name)                                                                                           \
  EXPORTED int name(long a, long b, long c, long d, long e, long f) {                                                \
    const std::atomic<void*> real = find_library_entry(library_entry(#name), __builtin_return_address(0));           \
    const Call call = located({.kind = WaitKind::kOther, .object = kAnyRing, .wakes = true}, real,                   \
                              __builtin_return_address(0), __builtin_dwarf_cfa());                                   \
    return around(call, [&] { return reinterpret_cast<decltype(&(name))>(real.load(kRelaxed))(a, b, c, d, e, f); }); \
  }

RING_WRAPPER(__io_uring_get_cqe)
RING_WRAPPER(__io_uring_sqring_wait)
RING_WRAPPER(io_uring_enter)
RING_WRAPPER(io_uring_enter2)
RING_WRAPPER(io_uring_submit)
RING_WRAPPER(io_uring_submit_and_get_events)
RING_WRAPPER(io_uring_submit_and_wait)
RING_WRAPPER(io_uring_submit_and_wait_timeout)
RING_WRAPPER(io_uring_wait_cqe_timeout)
RING_WRAPPER(io_uring_wait_cqes)

}  // namespace causal::runtime
