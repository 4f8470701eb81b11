// The part of CPython's interface that is needed here, found by name, since the runtime is built without its headers.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "libcausal/languages/python/inside/symbols.h"

namespace causal::languages::python::calls {

using Size = std::intptr_t;

// Layouts that are the same in all builds that `identify` accepts.

struct Object {
  Size references;
  Object* type;
};

struct Method {
  static constexpr int kNoArguments = 0x4;
  static constexpr int kVector = 0x80;
  static constexpr int kKeywords = 0x2;

  const char* name;
  void* function;
  int flags;
  const char* doc;
};

struct ThreadState;

/// Each is X(result, name, parameters), and in all versions.
#define CAUSAL_PYTHON_FUNCTIONS(X)                                                 \
  X(int, Py_IsInitialized, ())                                                     \
  X(int, Py_AtExit, (void (*)()))                                                  \
  X(void, Py_IncRef, (Object*))                                                    \
  X(void, Py_DecRef, (Object*))                                                    \
  X(Object*, Py_BuildValue, (const char*, ...))                                    \
  X(int, _PyEval_AddPendingCall, (void*, int (*)(void*), void*, int))              \
  X(int, PySys_AddAuditHook, (int (*)(const char*, Object*, void*), void*))        \
  X(Object*, PySys_GetObject, (const char*))                                       \
  X(ThreadState*, PyGILState_GetThisThreadState, ())                               \
  X(void*, PyInterpreterState_Get, ())                                             \
  X(void*, PyInterpreterState_Main, ())                                            \
  X(Object*, PyEval_GetGlobals, ())                                                \
  X(void, PyErr_Fetch, (Object**, Object**, Object**))                             \
  X(void, PyErr_Restore, (Object*, Object*, Object*))                              \
  X(void, PyErr_Clear, ())                                                         \
  X(Object*, PyImport_GetModuleDict, ())                                           \
  X(Object*, PyModule_New, (const char*))                                          \
  X(Object*, PyModule_GetDict, (Object*))                                          \
  X(Object*, PyObject_GetAttr, (Object*, Object*))                                 \
  X(int, PyObject_SetAttrString, (Object*, const char*, Object*))                  \
  X(Object*, PyObject_Call, (Object*, Object*, Object*))                           \
  X(Object*, PyObject_CallMethod, (Object*, const char*, const char*, ...))        \
  X(Object*, PyObject_Vectorcall, (Object*, Object* const*, std::size_t, Object*)) \
  X(void, PyObject_Free, (void*))                                                  \
  X(Object*, PyCFunction_NewEx, (Method*, Object*, Object*))                       \
  X(Object*, PyFunction_GetCode, (Object*))                                        \
  X(Object*, PyWeakref_NewRef, (Object*, Object*))                                 \
  X(Object*, PyType_FromSpec, (void*))                                             \
  X(Object*, PyType_GenericAlloc, (Object*, Size))                                 \
  X(int, PyBuffer_FillInfo, (void*, Object*, const void*, Size, int, int))         \
  X(Object*, PyDict_New, ())                                                       \
  X(Object*, PyDict_GetItem, (Object*, Object*))                                   \
  X(Object*, PyDict_GetItemString, (Object*, const char*))                         \
  X(int, PyDict_SetItem, (Object*, Object*, Object*))                              \
  X(int, PyDict_SetItemString, (Object*, const char*, Object*))                    \
  X(int, PyList_Append, (Object*, Object*))                                        \
  X(Size, PyList_Size, (Object*))                                                  \
  X(Object*, PyList_GetItem, (Object*, Size))                                      \
  X(Size, PyTuple_Size, (Object*))                                                 \
  X(Object*, PyTuple_GetItem, (Object*, Size))                                     \
  X(Object*, PySequence_Concat, (Object*, Object*))                                \
  X(long, PyLong_AsLong, (Object*))                                                \
  X(Object*, PyLong_FromVoidPtr, (void*))                                          \
  X(Object*, PyBytes_FromStringAndSize, (const char*, Size))                       \
  X(int, PyBytes_AsStringAndSize, (Object*, char**, Size*))                        \
  X(Object*, PyUnicode_InternFromString, (const char*))                            \
  X(Object*, PyUnicode_AsEncodedString, (Object*, const char*, const char*))       \
  X(const char*, PyUnicode_AsUTF8AndSize, (Object*, Size*))

/// From 3.12.
#define CAUSAL_PYTHON_WATCHING_FUNCTIONS(X)                         \
  X(int, PyCode_AddWatcher, (int (*)(int, Object*)))                \
  X(int, PyCode_ClearWatcher, (int))                                \
  X(Size, PyUnstable_Eval_RequestCodeExtraIndex, (void (*)(void*))) \
  X(int, PyUnstable_Code_GetExtra, (Object*, Size, void**))         \
  X(int, PyUnstable_Code_SetExtra, (Object*, Size, void*))

#define CAUSAL_PYTHON_OBJECTS(X) \
  X(PyBytes_Type) X(PyCode_Type) X(PyCFunction_Type) X(PyFunction_Type) X(_Py_NoneStruct) X(_PyRuntime)

struct Api {
  int minor_version;
  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.
#define CAUSAL_FUNCTION(Result, name, parameters) Result(*name) parameters;
#define CAUSAL_OBJECT(name) Object* name;
  CAUSAL_PYTHON_FUNCTIONS(CAUSAL_FUNCTION)
  CAUSAL_PYTHON_WATCHING_FUNCTIONS(CAUSAL_FUNCTION)
  CAUSAL_PYTHON_OBJECTS(CAUSAL_OBJECT)
#undef CAUSAL_FUNCTION
#undef CAUSAL_OBJECT
  // NOLINTEND(bugprone-macro-parentheses)
};

extern Api api;

/// Fills `api` in. False if a symbol is missing.
bool load_api(int minor_version, const Symbols& symbols);

/// Owns a reference, or is null after a failure. The exception of that failure is dropped.
class Owned {
 public:
  Owned() = default;
  explicit Owned(Object* object) : object_(object) {
    if (object == nullptr) api.PyErr_Clear();
  }
  Owned(Owned&& other) noexcept : object_(other.release()) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() { api.Py_DecRef(object_); }

  static Owned sharing(Object* object) {
    api.Py_IncRef(object);
    return Owned(object);
  }

  [[nodiscard]] Object* get() const { return object_; }
  Object* release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object* object_ = nullptr;
};

/// Sets the program's exception aside, if it has one, and drops ours.
class KeptException {
 public:
  KeptException() { api.PyErr_Fetch(&type_, &value_, &traceback_); }
  KeptException(const KeptException&) = delete;
  KeptException& operator=(const KeptException&) = delete;
  ~KeptException() { api.PyErr_Restore(type_, value_, traceback_); }

 private:
  Object* type_ = nullptr;
  Object* value_ = nullptr;
  Object* traceback_ = nullptr;
};

// All of these take null, and then fail.

inline bool is_a(const Object* object, const Object* type) { return object != nullptr && object->type == type; }
/// `name` is a literal. It is made a string once, since this is called for all of a program's code.
struct Attribute {
  const char* name;
  Object* interned = nullptr;

  Owned of(Object* object);
};
/// Borrowed, and never imported.
Object* loaded_module(const char* name);
/// Valid while the object lives, and empty on failure.
std::string_view text_of(Object* string);
std::string_view bytes_of(Object* bytes);

template <class... Arguments>
Owned call_method(Object* object, const char* name, const char* format, Arguments... arguments) {
  return Owned(object == nullptr ? nullptr : api.PyObject_CallMethod(object, name, format, arguments...));
}

}  // namespace causal::languages::python::calls
