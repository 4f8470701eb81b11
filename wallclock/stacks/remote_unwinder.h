#pragma once

#include <unordered_map>

#include "libcausal/process/process_memory.h"
#include "libcausal/unwind/unwind.h"
#include "wallclock/stacks/address_space.h"

namespace causal::wallclock {

/// Unwinds the stacks of other processes.
class RemoteUnwinder {
 public:
  explicit RemoteUnwinder(StackNamer& namer) : namer_(namer), modules_(namer) {}

  StackId unwind(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory);

  /// The process has loaded a module, or become another program.
  void code_changed(int pid);
  void forget(int pid) { spaces_.erase(pid); }

 private:
  StackNamer& namer_;
  ModuleCache modules_;
  std::unordered_map<int, AddressSpace> spaces_;
};

}  // namespace causal::wallclock
