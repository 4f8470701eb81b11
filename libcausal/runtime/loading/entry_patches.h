// Counts a function's entries by a jump to a stub, as the profiler has planned it.
#pragma once

#include <cstdint>

#include "libcausal/base/code_address.h"

namespace causal::runtime {

/// Only under standby may threads be running the module's code. Patches that are already in place are left alone, and
/// the profiler is told of those that cannot be.
void apply_entry_patches(ModuleId module, std::uint64_t bias);
void remove_entry_patches();

/// For a `pc` inside a stub, the address of the patched instruction, and how far the stub has moved the stack pointer.
bool leave_stub(std::uint64_t& pc, std::uint64_t& sp);

}  // namespace causal::runtime
