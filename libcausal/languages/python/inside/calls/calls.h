// Counts the calls of the Python functions that `--progress` names, from inside the program.
//
// This folder is part of the runtime, and keeps its rules, except that it may call the interpreter, which allocates.
// It runs no Python code of its own, so tracers, tracebacks and signal handlers never meet it. Only the named functions
// become slower: from 3.12 `sys.monitoring` watches them, and in 3.11 they get a copy of their code that counts.
#pragma once

#include "libcausal/languages/python/inside/symbols.h"
#include "libcausal/languages/python/objects/layout.h"
#include "libcausal/runtime/interpreter.h"

namespace causal::languages::python::calls {

/// For any CPython that is loaded, known or not.
void adopt(const Build& build, const Symbols& symbols);

/// Has the interpreter put the counting in, or take it out, at its next safe point. Cheap with nothing to do.
void follow_searches(bool is_there, runtime::Occasion occasion);

}  // namespace causal::languages::python::calls
