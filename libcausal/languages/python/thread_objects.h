// The `threading.Thread` that a thread runs, which has its name.
#pragma once

#include <string>

#include "libcausal/languages/python/remote_memory.h"

namespace causal::languages::python {

/// 0 for a thread that `threading` did not start.
std::uint64_t find_thread_object(RemoteMemory& memory, const Build& build, std::uint64_t thread);

/// Empty if it cannot be read.
std::string name_in(RemoteMemory& memory, const Layout& layout, std::uint64_t thread_object);

}  // namespace causal::languages::python
