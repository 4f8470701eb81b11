// The frames of code that a language's runtime in this process has generated.
#pragma once

#include <link.h>

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/registers.h"

namespace causal::runtime {

/// For each module before its code runs.
void look_for_jit(const link_map& module);
/// After `dlclose`.
void forget_unloaded_jit();

/// For a pc that has no unwind table. Both readers check what they read. Async-signal-safe.
unwind::JitFrame jit_frame_at(unwind::Registers& registers, const unwind::CodeReader& memory,
                              const unwind::CodeReader& stack);

}  // namespace causal::runtime
