#include "libcausal/languages/python/inside/calls/rewriting.h"

#include <span>

#include "libcausal/languages/python/inside/calls/counting_code.h"
#include "libcausal/languages/python/inside/calls/live_functions.h"

namespace causal::languages::python::calls::rewriting {
namespace {

struct Tuple {
  Object head;
  Size size;

  std::span<Object*> items() { return {reinterpret_cast<Object**>(this + 1), static_cast<std::size_t>(size)}; }
};

struct BuiltinFunction {
  Object head;
  Method* method;
};

Attribute co_consts{"co_consts"};

/// Makes one copy of a code object, however many closures share it.
class Rewriter {
 public:
  /// The code to use in its place, which may be the same.
  Owned replacement_for(Object* code) {
    const Counting present = counting_of(code);
    update_nested(code);
    if (present.original != code) update_nested(present.original);
    const Counters wanted = counters_for(present.original);
    if (wanted.word == present.counters.word) return Owned::sharing(code);
    Object* const copy = wanted.empty() ? nullptr : copy_for({present.original, wanted});
    return Owned::sharing(copy == nullptr ? present.original : copy);
  }

  /// In place, so that a frame that is running `code` makes its next closures of the new code too.
  void update_nested(Object* code) {
    const Owned constants = co_consts.of(code);
    if (!constants) return;
    for (Object*& constant : reinterpret_cast<Tuple*>(constants.get())->items()) {
      if (!is_a(constant, api.PyCode_Type)) continue;
      const Owned old = Owned::sharing(constant);
      Object* const replacement = replacement_for(old.get()).release();
      api.Py_DecRef(std::exchange(constant, replacement));
    }
  }

 private:
  Object* copy_for(const Counting& counting) {
    const Owned key(api.PyLong_FromVoidPtr(counting.original));
    if (!key || !copies_) return nullptr;
    if (Object* const known = api.PyDict_GetItem(copies_.get(), key.get())) return known;
    const Owned copy = counting_copy(counting);
    return copy && api.PyDict_SetItem(copies_.get(), key.get(), copy.get()) == 0 ? copy.get() : nullptr;
  }

  Owned copies_{api.PyDict_New()};
};

void update_functions() {
  Rewriter rewriter;
  for_each_live_function([&](Object* function) {
    const Owned code = Owned::sharing(api.PyFunction_GetCode(function));
    const Owned replacement = rewriter.replacement_for(code.get());
    if (replacement.get() != code.get() && api.PyObject_SetAttrString(function, "__code__", replacement.get()) != 0)
      api.PyErr_Clear();
  });
}

// Both are kept for good, since the program may hold on to ours.
Object* real_exec = nullptr;
Object* our_exec = nullptr;

/// It has no frame, so the real one finds its caller's variables as usual.
Object* prepare_and_exec(Object* /*builtins*/, Object* const* arguments, Size count, Object* keywords) {
  if (count > 0) prepare(arguments[0]);
  return api.PyObject_Vectorcall(real_exec, arguments, count, keywords);
}

void make_exec(Object* builtins, Object* real) {
  static Method method{"exec", reinterpret_cast<void*>(prepare_and_exec), Method::kVector | Method::kKeywords};
  if (is_a(real, api.PyCFunction_Type)) method.doc = reinterpret_cast<BuiltinFunction*>(real)->method->doc;
  const Owned module_name(api.PyUnicode_InternFromString("builtins"));
  real_exec = Owned::sharing(real).release();
  our_exec = Owned(api.PyCFunction_NewEx(&method, builtins, module_name.get())).release();
}

/// An audit hook would hear of `exec` too, but it makes `id` and much else slower.
void replace_exec(bool by_ours) {
  Object* const builtins = loaded_module("builtins");
  Object* const names = builtins == nullptr ? nullptr : api.PyModule_GetDict(builtins);
  Object* const present = names == nullptr ? nullptr : api.PyDict_GetItemString(names, "exec");
  if (present != nullptr && our_exec == nullptr && by_ours) make_exec(builtins, present);
  if (our_exec != nullptr && present == (by_ours ? real_exec : our_exec))
    api.PyDict_SetItemString(names, "exec", by_ours ? our_exec : real_exec);
  api.PyErr_Clear();
}

}  // namespace

void start() {
  replace_exec(true);
  update_functions();
}

void stop() {
  replace_exec(false);
  update_functions();
}

void prepare(Object* code) {
  if (!is_a(code, api.PyCode_Type)) return;
  const KeptException kept;
  Rewriter().update_nested(code);
}

}  // namespace causal::languages::python::calls::rewriting
