#pragma once

#include <unordered_map>

#include "libcausal/process/process_memory.h"
#include "libcausal/unwind/unwind.h"
#include "wallclock/stacks/address_space.h"

namespace causal::wallclock {

struct WalkedStack;

/// Unwinds the stacks of other processes.
class RemoteUnwinder {
 public:
  explicit RemoteUnwinder(StackNamer& namer) : namer_(namer), modules_(namer) {}

  /// `script` is what a reader of the process's interpreter gave at the same moment.
  StackId unwind(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory,
                 std::span<const protocol::ScriptFrame> script = {});
  /// Innermost first, as far as `memory` reaches.
  std::vector<CodeAddress> native_frames(int pid, int tid, const unwind::Registers& registers,
                                         process::StackMemory& memory);
  /// Null if the thread's process runs none.
  process::Interpreter* interpreter_in(int pid, int tid) { return namer_.interpreter_in(pid, tid); }
  /// Empty for a thread that runs no script.
  process::ScriptReader script_reader(int pid, int tid);

  /// The process has loaded a module, or become another program.
  void code_changed(int pid);
  void forget(int pid) { spaces_.erase(pid); }

 private:
  WalkedStack walk(int pid, int tid, const unwind::Registers& registers, process::StackMemory& memory);

  StackNamer& namer_;
  ModuleCache modules_;
  std::unordered_map<int, AddressSpace> spaces_;
};

}  // namespace causal::wallclock
