#pragma once

#include "libcausal/languages/python/inside/calls/api.h"

namespace causal::languages::python::calls {

/// A list of the interpreter's function objects, some of them twice. That includes the bodies of modules that are still
/// running. It holds the GIL for about as long as one full garbage collection does.
Owned live_functions();

/// Calls `visit(function)` for each of them.
template <class Visit>
void for_each_live_function(Visit visit) {
  const Owned functions = live_functions();
  for (Size index = functions ? api.PyList_Size(functions.get()) : 0; index-- > 0;) {
    Object* const object = api.PyList_GetItem(functions.get(), index);
    if (is_a(object, api.PyFunction_Type)) visit(object);
  }
}

}  // namespace causal::languages::python::calls
