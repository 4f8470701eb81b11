// A copy of a code object of Python 3.11 that counts its starts.
//
// Its last constant is a counter, which counts when asked for its truth: that calls nothing that a profiler would see,
// and cannot fail. `pickle` and `marshal` write a counter as `b""`, so a copy that leaves the process still runs.
#pragma once

#include "libcausal/languages/python/inside/calls/searches.h"

namespace causal::languages::python::calls {

struct Counting {
  Object* original;  ///< Borrowed.
  Counters counters;
};

/// Null on failure.
Owned counting_copy(const Counting& counting);

/// Code that is no such copy is its own original.
Counting counting_of(Object* code);

}  // namespace causal::languages::python::calls
