// The parts of `causalprof._native`. Results cross as plain values, which the package turns into its own types.
#pragma once

#include "bindings/python/keywords.h"

namespace causal::python {

void define_measuring(py::module_& module);
void define_reading(py::module_& module);
void define_points(py::module_& module);

template <typename Items, typename Convert>
py::list list_of(const Items& items, Convert convert) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

}  // namespace causal::python
