/* `causalprof._marks`: the way from Python to causal.h. It is apart from `_native`, which takes long to load, and
 * brings libraries that a profiled program has no use for. */
#include <Python.h>

#include "libcausal/include/causal.h"

static const struct causal_point* (*find_point)(int kind, const char* name);

static PyObject* visit(PyObject* module, PyObject* const* arguments, Py_ssize_t count) {
  (void)module;
  if (count != 3 || !PyUnicode_Check(arguments[1])) {
    return PyErr_Format(PyExc_TypeError, "the name of a progress point must be a str");
  }
  const char* const name = PyUnicode_AsUTF8(arguments[1]);
  if (name == NULL) return NULL;
  const long kind = PyLong_AsLong(arguments[0]);
  const uint64_t id = PyLong_AsUnsignedLongLongMask(arguments[2]);
  if (PyErr_Occurred() != NULL) return NULL;
  const struct causal_point* const point = find_point == NULL ? NULL : find_point((int)kind, name);
  if (point != NULL) point->visit(point, id);
  Py_RETURN_NONE;
}

static PyObject* ignore(PyObject* module, PyObject* const* arguments, Py_ssize_t count) {
  (void)module, (void)arguments, (void)count;
  Py_RETURN_NONE;
}

static int set_up(PyObject* module) {
  void* const address = causal_detail_lookup("_causal_point");
  memcpy(&find_point, &address, sizeof find_point);
  const int has_failed = PyModule_AddObjectRef(module, "is_profiled", address != NULL ? Py_True : Py_False) ||
                         PyModule_AddIntConstant(module, "PROGRESS", CAUSAL_KIND_PROGRESS) ||
                         PyModule_AddIntConstant(module, "BEGIN", CAUSAL_KIND_BEGIN) ||
                         PyModule_AddIntConstant(module, "END", CAUSAL_KIND_END) ||
                         PyModule_AddIntConstant(module, "BEGIN_ID", CAUSAL_KIND_BEGIN_ID) ||
                         PyModule_AddIntConstant(module, "END_ID", CAUSAL_KIND_END_ID);
  return has_failed ? -1 : 0;
}

static PyMethodDef functions[] = {{"visit", (PyCFunction)(void (*)(void))visit, METH_FASTCALL, NULL},
                                  {"ignore", (PyCFunction)(void (*)(void))ignore, METH_FASTCALL, NULL},
                                  {0}};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void*)set_up},
#ifdef Py_mod_multiple_interpreters
                                   {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#ifdef Py_mod_gil
                                   {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
                                   {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_marks", .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__marks(void) { return PyModuleDef_Init(&definition); }
