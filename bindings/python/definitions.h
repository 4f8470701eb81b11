// The parts of `causalprof._native`. Results cross as JSON, which the package turns into its own types.
#pragma once

#include "bindings/python/keywords.h"

namespace causal::python {

void define_measuring(py::module_& module);
void define_reading(py::module_& module);

template <typename Call>
auto without_gil(Call call) {
  const py::gil_scoped_release released;
  return call();
}

}  // namespace causal::python
