// An audit hook for the interpreter's start alone. It is the only way to be called before the program's first line.
#pragma once

#include "libcausal/languages/python/inside/calls/api.h"

namespace causal::languages::python::calls {

using AuditHook = int (*)(const char* event, Object* arguments, void* unused);

/// Call it before the interpreter starts, while there is one thread.
void add_audit_hook(AuditHook hook);

/// While there is any hook, `id` and `sys._getframe` take twice as long. CPython has no function to remove one, so this
/// takes it off the list by hand. It may be called from the hook, and does nothing if an earlier hook was there.
void remove_audit_hook();

}  // namespace causal::languages::python::calls
