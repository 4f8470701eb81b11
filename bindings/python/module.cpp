#include "bindings/python/definitions.h"
#include "libcausal/base/error.h"

PYBIND11_MODULE(_native, module) {
  using namespace causal::python;
  module.attr("version") = CAUSAL_VERSION;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const causal::Error& error) {
      const py::object type = py::module_::import("causalprof._errors").attr("Error");
      py::set_error(type, type(to_text(error.what()), static_cast<int>(error.status())));
    }
  });
  define_measuring(module);
  define_reading(module);
}
