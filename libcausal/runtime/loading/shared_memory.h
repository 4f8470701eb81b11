#pragma once

#include "libcausal/protocol/shared.h"

namespace causal::runtime {

/// The memory that `library`, our path in LD_PRELOAD, names. Null if this process cannot be profiled.
///
/// Sets `process.preload_path`. Under standby, a process that cannot have that memory makes another, as after an `exec`
/// of the only process that had it, or a change of user. LD_PRELOAD then names the new one, for its children.
protocol::Shared* find_shared_memory(const char* library);

}  // namespace causal::runtime
