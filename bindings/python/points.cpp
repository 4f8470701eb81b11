#include "bindings/python/definitions.h"
#include "libcausal/include/causal.h"

namespace causal::python {

void define_points(py::module_& module) {
  // A place is the state that each use of the header's macros keeps: 1 with no profiler, or else the point's address.
  module.def("find_point", [](int kind, const std::string& name) { return causal_detail_find(kind, name.c_str()); });
  module.def("visit_point", [](std::uintptr_t place, std::uint64_t id) { causal_detail_visit(&place, 0, "", id); });
}

}  // namespace causal::python
