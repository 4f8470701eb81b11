// Node has some 200,000 symbols. While we read them we sample nothing from outside, and a short program may end before
// its code was looked at. So they are read before the clock starts.
#pragma once

#include "libcausal/symbols/symbolizer.h"

namespace causal::symbols {

/// Does nothing for a module that is no interpreter.
inline void read_interpreter(Symbolizer& symbolizer, ModuleId module) {
  if (symbolizer.interpreter(module) != Interpreter::kNone) symbolizer.function_start(code_address(module, 0));
}

}  // namespace causal::symbols
