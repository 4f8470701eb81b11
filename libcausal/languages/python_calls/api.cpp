#include "libcausal/languages/python_calls/api.h"

#include <dlfcn.h>

namespace causal::languages::python_calls {

Api api;

namespace {

constexpr int kOldestMinorVersion = 11;
constexpr int kNewestMinorVersion = 14;

void* find_symbol(const char* name) {
  void* const address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) dlerror();
  return address;
}

template <class Pointer>
bool bind(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(find_symbol(name));
  return pointer != nullptr;
}

bool bind_all(int minor_version) {
  bool has_all = true;
#define CAUSAL_OBJECT(name) has_all &= bind(api.name, #name);
#define CAUSAL_FUNCTION(Result, name, parameters) CAUSAL_OBJECT(name)
  CAUSAL_PYTHON_FUNCTIONS(CAUSAL_FUNCTION)
  CAUSAL_PYTHON_OBJECTS(CAUSAL_OBJECT)
  if (minor_version > kOldestMinorVersion) {
    CAUSAL_PYTHON_WATCHING_FUNCTIONS(CAUSAL_FUNCTION)
  }
#undef CAUSAL_FUNCTION
#undef CAUSAL_OBJECT
  return has_all;
}

/// Objects have a longer head without the GIL, and where references are traced.
bool has_other_layouts() {
  return find_symbol("_Py_DecRefShared") != nullptr || find_symbol("PyModule_Create2TraceRefs") != nullptr;
}

}  // namespace

Interpreter load_api() {
  Interpreter interpreter{.fate = protocol::kUnknownVersion};
  const char* (*describe)() = nullptr;
  if (!bind(describe, "Py_GetVersion")) return interpreter;
  const char* const description = describe();
  for (std::size_t i = 0; i + 1 < sizeof interpreter.version && description[i] > ' '; ++i)
    interpreter.version[i] = description[i];

  const unsigned long* number = nullptr;
  const int minor_version =
      bind(number, "Py_Version") && *number >> 24 == 3 ? static_cast<int>(*number >> 16 & 0xFF) : 0;
  if (minor_version < kOldestMinorVersion || minor_version > kNewestMinorVersion) return interpreter;
  const bool is_known = !has_other_layouts() && bind_all(minor_version);
  interpreter.fate = is_known ? protocol::kSearched : protocol::kUnknownBuild;
  if (is_known) api.minor_version = minor_version;
  return interpreter;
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

}  // namespace causal::languages::python_calls
