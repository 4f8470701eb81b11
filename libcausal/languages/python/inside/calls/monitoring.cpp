#include "libcausal/languages/python/inside/calls/monitoring.h"

#include <initializer_list>

#include "libcausal/languages/python/inside/calls/live_functions.h"
#include "libcausal/languages/python/inside/calls/searches.h"

namespace causal::languages::python::calls::monitoring {
namespace {

constexpr int kNone = -1;
/// `sys.monitoring.events.PY_START`. Resuming a generator or a coroutine is another event.
constexpr int kStartEvent = 1;

Object* module = nullptr;
int tool = kNone;
int watcher = kNone;
Size extra_field = kNone;  ///< Where a code object holds its `Counters`.

Attribute co_consts{"co_consts"};

Counters counters_in(Object* code) {
  void* extra = nullptr;
  api.PyUnstable_Code_GetExtra(code, extra_field, &extra);
  return {reinterpret_cast<std::uintptr_t>(extra)};
}

Object* on_start(Object* /*self*/, Object* const* arguments, Size count) {
  if (count > 0 && is_a(arguments[0], api.PyCode_Type)) counters_in(arguments[0]).visit();
  return api._Py_NoneStruct;  // It is immortal.
}

void update(Object* code) {
  const Counters counters = counters_for(code);
  if (counters.word == counters_in(code).word) return;
  if (api.PyUnstable_Code_SetExtra(code, extra_field, reinterpret_cast<void*>(counters.word)) != 0)
    return api.PyErr_Clear();
  call_method(module, "set_local_events", "(iOi)", tool, code, counters.empty() ? 0 : kStartEvent);
}

void update_with_nested(Object* code) {
  update(code);
  const Owned constants = co_consts.of(code);
  for (Size index = constants ? api.PyTuple_Size(constants.get()) : 0; index-- > 0;) {
    Object* const constant = api.PyTuple_GetItem(constants.get(), index);
    if (is_a(constant, api.PyCode_Type)) update_with_nested(constant);
  }
}

void update_all() {
  for_each_live_function([](Object* function) { update_with_nested(api.PyFunction_GetCode(function)); });
}

int on_code_event(int event, Object* code) {
  constexpr int kCreation = 0;
  if (event != kCreation || api.Py_IsInitialized() == 0) return 0;
  const KeptException kept;
  update(code);
  return 0;
}

bool claim_tool() {
  static Method callback{"count_call", reinterpret_cast<void*>(on_start), Method::kVector};
  if (module == nullptr) module = Owned::sharing(api.PySys_GetObject("monitoring")).release();
  // The other ids are set aside for debuggers, coverage, profilers and optimisers.
  for (const int id : {4, 3}) {
    if (!call_method(module, "use_tool_id", "(is)", id, "causal")) continue;
    tool = id;
    return static_cast<bool>(call_method(module, "register_callback", "(iiN)", tool, kStartEvent,
                                         api.PyCFunction_NewEx(&callback, nullptr, nullptr)));
  }
  return false;
}

}  // namespace

bool start() {
  if (extra_field == kNone) extra_field = api.PyUnstable_Eval_RequestCodeExtraIndex(nullptr);
  if (extra_field == kNone || (tool == kNone && !claim_tool())) return false;
  if (watcher == kNone) watcher = api.PyCode_AddWatcher(on_code_event);
  if (watcher == kNone) return false;
  update_all();
  return true;
}

void stop() {
  if (watcher != kNone) api.PyCode_ClearWatcher(std::exchange(watcher, kNone));
  if (tool == kNone) return;
  update_all();
  call_method(module, "register_callback", "(iiO)", tool, kStartEvent, api._Py_NoneStruct);
  call_method(module, "free_tool_id", "(i)", std::exchange(tool, kNone));
}

}  // namespace causal::languages::python::calls::monitoring
