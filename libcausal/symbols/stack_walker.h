#pragma once

#include <cstdint>
#include <vector>

#include "libcausal/process/process_memory.h"
#include "libcausal/unwind/unwind.h"

namespace causal::symbols {

/// Unwinds, in another process, the code that a `CodeTable` describes.
class StackWalker {
 public:
  struct Walk {
    int tid = 0;
    std::uint64_t bias = 0;    ///< What the process adds to the file's addresses.
    std::uint64_t callee = 0;  ///< The entry of the foreign function that the first frame has called, if any.
    unwind::Registers& registers;
    process::StackMemory& memory;
    std::vector<std::uint64_t> addresses;  ///< The result: the frames' addresses in the file, innermost first.
  };

  virtual ~StackWalker() = default;
  virtual bool covers(std::uint64_t address) = 0;
  /// Passes all frames up to the end of the stack, or gives `kStepped` at the first that it does not cover.
  virtual unwind::Step walk(Walk& walk) = 0;
};

}  // namespace causal::symbols
