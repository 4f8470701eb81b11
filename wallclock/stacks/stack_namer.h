#pragma once

#include <span>
#include <string>

#include "libcausal/base/code_address.h"
#include "libcausal/process/interpreter.h"
#include "libcausal/profile/stacks.h"
#include "libcausal/symbols/stack_walker.h"
#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/jit_frame.h"
#include "libcausal/unwind/registers.h"

namespace causal::wallclock {

struct ModuleFile {
  std::string path;     ///< As the process sees it.
  std::string open_as;  ///< A way for us to reach the same file.
  bool is_program = false;
};

/// Gives names to the addresses that unwinding finds.
class StackNamer {
 public:
  virtual ~StackNamer() = default;

  /// Asked once for each file.
  virtual ModuleId add_module(const ModuleFile& file) = 0;
  /// Where the file has its .eh_frame; empty if that cannot be told.
  virtual AddressRange find_eh_frame(const ModuleFile& file) = 0;
  /// The .debug_frame of the file or of its debug file; empty if there is none.
  virtual std::string read_debug_frames(const ModuleFile& file) = 0;
  /// Null unless the module has code that only its language can unwind.
  virtual symbols::StackWalker* walker_of(ModuleId /*id*/) { return nullptr; }
  /// See `symbols::Language::jit_frame`.
  virtual unwind::JitFrame jit_frame(int /*pid*/, unwind::Registers& /*registers*/,
                                     const unwind::CodeReader& /*stack*/) {
    return {};
  }
  /// Null if the thread's process runs none.
  virtual process::Interpreter* interpreter_in(int pid, int tid) = 0;
  virtual StackId intern(std::span<const CodeAddress> innermost_first, int pid, bool truncated) = 0;
};

}  // namespace causal::wallclock
