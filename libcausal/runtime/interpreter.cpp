#include "libcausal/runtime/interpreter.h"

#include <dlfcn.h>

#include "libcausal/runtime/loading/script_progress.h"
#include "libcausal/runtime/runtime.h"

extern "C" [[gnu::visibility("hidden")]] causal::runtime::Interpreter __start_causal_interpreters[];
extern "C" [[gnu::visibility("hidden")]] causal::runtime::Interpreter __stop_causal_interpreters[];

namespace causal::runtime {

std::atomic<const Interpreter*> adopted_interpreter;

namespace {

void* interpreter_module;  ///< Its dynamic section.

}  // namespace

void look_for_interpreter(const link_map& module) {
  for (const Interpreter& candidate : std::span(__start_causal_interpreters, __stop_causal_interpreters)) {
    if (interpreter() != nullptr || !candidate.adopt(module)) continue;
    interpreter_module = module.l_ld;
    adopted_interpreter.store(&candidate, std::memory_order_release);
    follow_searches(Occasion::kLoad, !is_abandoned(now()));
  }
}

void check_interpreter() {
  dl_find_object object;
  if (_dl_find_object(interpreter_module, &object) != 0) adopted_interpreter.store(nullptr);
}

}  // namespace causal::runtime
