// Which id each loaded module has in this process. Async-signal-safe.
#pragma once

#include <link.h>

#include "libcausal/base/code_address.h"

namespace causal::runtime {

/// A module keeps its id for as long as it is loaded, whatever becomes of its path.
ModuleId id_of(const link_map& module);
/// For a module that has just been loaded, perhaps where another was.
ModuleId renew_id_of(const link_map& module);
void forget_unloaded_modules();

/// Waits for the moment that the profiler needs to open the module's file, if it is the first to hear of it.
void await_opening(ModuleId id);

}  // namespace causal::runtime
