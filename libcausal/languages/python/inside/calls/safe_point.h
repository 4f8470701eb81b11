// Has a running interpreter call back, with the GIL and between two instructions.
//
// `Py_AddPendingCall` will not do: only the main thread answers it, and that of a server often waits for ever.
#pragma once

#include "libcausal/runtime/interpreter.h"

namespace causal::languages::python::calls {

/// Does nothing unless the calling thread is one of Python's, and in a state in which it is safe to ask. So ask until
/// the call has come; it may then come more than once. `callback` must always be the same.
void request_safe_point(void (*callback)(), runtime::Occasion occasion);

}  // namespace causal::languages::python::calls
