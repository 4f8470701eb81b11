#include "libcausal/languages/python/inside/calls/counting_code.h"

#include <algorithm>

#include "libcausal/languages/python/inside/calls/counting_bytecode.h"

namespace causal::languages::python::calls {
namespace {

struct CounterObject {
  Object head;
  Counting counting;  ///< It owns the original.
  Object* copy;       ///< A weak reference.
};

Object* counter_type = nullptr;

Attribute co_consts{"co_consts"};
Attribute co_code{"co_code"};
Attribute co_linetable{"co_linetable"};
Attribute co_exceptiontable{"co_exceptiontable"};
Attribute co_stacksize{"co_stacksize"};
Attribute replace_method{"replace"};

CounterObject& fields_of(Object* counter) { return *reinterpret_cast<CounterObject*>(counter); }

int count_start(Object* counter) {
  fields_of(counter).counting.counters.visit();
  return 0;
}

int give_empty_buffer(Object* counter, void* view, int flags) {
  return api.PyBuffer_FillInfo(view, counter, "", 0, 1, flags);
}

Object* reduce_to_bytes(Object* /*counter*/, Object* /*nothing*/) {
  return api.Py_BuildValue("(O())", api.PyBytes_Type);
}

void free_counter(Object* counter) {
  api.Py_DecRef(fields_of(counter).counting.original);
  api.Py_DecRef(fields_of(counter).copy);
  api.PyObject_Free(counter);
  api.Py_DecRef(counter_type);
}

Object* make_counter_type() {
  // NOLINTNEXTLINE(performance-enum-size): as in `PyType_Slot`.
  enum SlotId : int { kEnd = 0, kGetBuffer = 1, kBool = 9, kDeallocate = 52, kMethods = 64 };
  constexpr unsigned kDisallowInstantiation = 1 << 7;
  struct Slot {
    SlotId id;
    void* value;
  };
  static Method methods[] = {{"__reduce__", reinterpret_cast<void*>(reduce_to_bytes), Method::kNoArguments}, {}};
  Slot slots[] = {{kGetBuffer, reinterpret_cast<void*>(give_empty_buffer)},
                  {kBool, reinterpret_cast<void*>(count_start)},
                  {kDeallocate, reinterpret_cast<void*>(free_counter)},
                  {kMethods, methods},
                  {kEnd, nullptr}};
  struct {
    const char* name;
    int size;
    int item_size;
    unsigned flags;
    Slot* slots;
  } specification{"causal.Counter", sizeof(CounterObject), 0, kDisallowInstantiation, slots};
  return api.PyType_FromSpec(&specification);
}

Owned make_counter(const Counting& counting) {
  if (counter_type == nullptr) counter_type = make_counter_type();
  Owned counter(counter_type == nullptr ? nullptr : api.PyType_GenericAlloc(counter_type, 0));
  if (!counter) return counter;
  api.Py_IncRef(counting.original);
  fields_of(counter.get()).counting = counting;
  return counter;
}

using Rewrite = void (CountingBytecode::*)(std::string_view, ByteWriter&) const;

Owned rewritten(const Owned& bytes, const CountingBytecode& plan, Rewrite rewrite) {
  ByteWriter measure;
  (plan.*rewrite)(bytes_of(bytes.get()), measure);
  Owned result(bytes ? api.PyBytes_FromStringAndSize(nullptr, static_cast<Size>(measure.size)) : nullptr);
  ByteWriter writer{const_cast<char*>(bytes_of(result.get()).data())};
  (plan.*rewrite)(bytes_of(bytes.get()), writer);
  return result;
}

}  // namespace

Owned counting_copy(const Counting& counting) {
  Object* const code = counting.original;
  const Owned constants = co_consts.of(code);
  const Owned instructions = co_code.of(code);
  const Owned replace = replace_method.of(code);
  const Owned counter = make_counter(counting);
  const Owned stack_size = co_stacksize.of(code);
  if (!constants || !replace || !counter || !stack_size) return {};
  // A body such as `while True: pass` has no stack at all.
  const long slots = std::max(api.PyLong_AsLong(stack_size.get()), 1L);
  const auto plan = CountingBytecode::plan(bytes_of(instructions.get()), api.PyTuple_Size(constants.get()));
  const Owned addition(api.Py_BuildValue("(O)", counter.get()));
  const Owned no_arguments(api.Py_BuildValue("()"));
  if (!plan || !addition || !no_arguments) return {};

  // A null among these makes the whole fail.
  const Owned changes(api.Py_BuildValue(
      "{slsOsOsOsO}", co_stacksize.name, slots,                                                   //
      co_consts.name, Owned(api.PySequence_Concat(constants.get(), addition.get())).get(),        //
      co_code.name, rewritten(instructions, *plan, &CountingBytecode::write_instructions).get(),  //
      co_linetable.name, rewritten(co_linetable.of(code), *plan, &CountingBytecode::write_locations).get(),
      co_exceptiontable.name, rewritten(co_exceptiontable.of(code), *plan, &CountingBytecode::write_handlers).get()));
  Owned copy(changes ? api.PyObject_Call(replace.get(), no_arguments.get(), changes.get()) : nullptr);
  if (copy) fields_of(counter.get()).copy = Owned(api.PyWeakref_NewRef(copy.get(), nullptr)).release();
  return copy;
}

Counting counting_of(Object* code) {
  const Owned constants = co_consts.of(code);
  const Size count = constants ? api.PyTuple_Size(constants.get()) : 0;
  Object* const last = count > 0 ? api.PyTuple_GetItem(constants.get(), count - 1) : nullptr;
  if (!is_a(last, counter_type)) return {code};
  const CounterObject& counter = fields_of(last);
  const Owned copy(counter.copy == nullptr ? nullptr : api.PyObject_Vectorcall(counter.copy, nullptr, 0, nullptr));
  // The program may have derived this code from our copy, as `types.coroutine` does. Its changes must stay.
  return copy.get() == code ? counter.counting : Counting{code, counter.counting.counters};
}

}  // namespace causal::languages::python::calls
