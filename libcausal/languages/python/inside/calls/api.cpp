#include "libcausal/languages/python/inside/calls/api.h"

namespace causal::languages::python::calls {

Api api;

bool load_api(int minor_version, const Symbols& symbols) {
  bool has_all = true;
#define CAUSAL_OBJECT(name) has_all &= (api.name = reinterpret_cast<decltype(api.name)>(symbols(#name))) != nullptr;
#define CAUSAL_FUNCTION(Result, name, parameters) CAUSAL_OBJECT(name)
  CAUSAL_PYTHON_FUNCTIONS(CAUSAL_FUNCTION)
  CAUSAL_PYTHON_OBJECTS(CAUSAL_OBJECT)
  if (minor_version >= 12) {
    CAUSAL_PYTHON_WATCHING_FUNCTIONS(CAUSAL_FUNCTION)
  }
#undef CAUSAL_FUNCTION
#undef CAUSAL_OBJECT
  api.minor_version = minor_version;
  return has_all;
}

Owned Attribute::of(Object* object) {
  if (interned == nullptr) interned = api.PyUnicode_InternFromString(name);
  return Owned(object == nullptr || interned == nullptr ? nullptr : api.PyObject_GetAttr(object, interned));
}

Object* loaded_module(const char* name) { return api.PyDict_GetItemString(api.PyImport_GetModuleDict(), name); }

std::string_view text_of(Object* string) {
  Size size = 0;
  const char* const text = string == nullptr ? nullptr : api.PyUnicode_AsUTF8AndSize(string, &size);
  if (text != nullptr) return {text, static_cast<std::size_t>(size)};
  api.PyErr_Clear();
  return {};
}

std::string_view bytes_of(Object* bytes) {
  char* data = nullptr;
  Size size = 0;
  if (is_a(bytes, api.PyBytes_Type)) api.PyBytes_AsStringAndSize(bytes, &data, &size);
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace causal::languages::python::calls
