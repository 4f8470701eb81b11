// Counting in 3.11, which can watch all functions or none. The named ones get code that counts instead.
#pragma once

#include "libcausal/languages/python/inside/calls/api.h"

namespace causal::languages::python::calls::rewriting {

/// Counts what the searches match: now, and in code that `exec` is given, as that of every import is.
void start();
/// For when the searches match nothing any more.
void stop();
/// For a module's code that is about to run by another way. Anything else is ignored.
void prepare(Object* code);

}  // namespace causal::languages::python::calls::rewriting
