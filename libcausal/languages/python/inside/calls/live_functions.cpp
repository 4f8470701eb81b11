#include "libcausal/languages/python/inside/calls/live_functions.h"

namespace causal::languages::python::calls {
namespace {

/// Lies in front of each object that the collector tracks. A generation is a ring of these, with one more that has no
/// object, but other fields of the collector after it.
struct CollectorLink {
  std::uintptr_t next_and_flags;
  std::uintptr_t previous_and_flags;

  [[nodiscard]] CollectorLink* next() const {
    return reinterpret_cast<CollectorLink*>(next_and_flags & ~std::uintptr_t{3});
  }
  Object* object() { return reinterpret_cast<Object*>(this + 1); }
};

/// An import would run Python code, and leave a trace in `sys.modules`.
Owned private_gc_module() {
  const Owned specification(api.PyModule_New("specification"));
  const Owned name(api.PyUnicode_InternFromString("gc"));
  if (!specification || !name || api.PyObject_SetAttrString(specification.get(), "name", name.get()) != 0)
    return Owned(nullptr);
  return call_method(loaded_module("_imp"), "create_builtin", "(O)", specification.get());
}

/// Servers call `gc.freeze` before they fork, which hides all that they have loaded from `gc`. The module `builtins` is
/// older than any of that, so it is in the same ring.
void add_frozen_functions(Object* builtins, Object* functions) {
  CollectorLink* const first = reinterpret_cast<CollectorLink*>(builtins) - 1;
  for (CollectorLink* link = first->next(); link != first && link != nullptr; link = link->next()) {
    if (is_a(link->object(), api.PyFunction_Type)) api.PyList_Append(functions, link->object());
  }
}

}  // namespace

Owned live_functions() {
  Object* const builtins = loaded_module("builtins");
  Object* const names = builtins == nullptr ? nullptr : api.PyModule_GetDict(builtins);
  if (names == nullptr) return Owned(nullptr);
  const Owned gc = private_gc_module();
  // Every function refers to the built-in names. A list of all objects would write to each, and so copy every page that
  // a forked worker shares with its parent.
  Owned functions = call_method(gc.get(), "get_referrers", "(O)", names);
  const Owned frozen = call_method(gc.get(), "get_freeze_count", "()");
  if (functions && frozen && api.PyLong_AsLong(frozen.get()) > 0) add_frozen_functions(builtins, functions.get());
  return functions;
}

}  // namespace causal::languages::python::calls
