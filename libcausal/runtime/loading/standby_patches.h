// Under standby, entry patches come and go with the profiler, while the program runs.
#pragma once

namespace causal::runtime {

/// For a module that has been loaded. A signal handler cannot walk the loader's list.
void remember_module_at(void* address);
/// Puts in the profiler's patches, or takes all out if none `is_there`. Async-signal-safe, and cheap with nothing to
/// do.
void follow_patches(bool is_there);
void unlock_patches_after_fork();

}  // namespace causal::runtime
