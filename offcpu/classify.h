// From a system call to the kind of wait.
#pragma once

#include <span>
#include <string>

#include "offcpu/blocked_call.h"
#include "offcpu/wait.h"

namespace causal::offcpu {

enum class DescriptorKind : std::uint8_t { kOther, kFile, kSocket, kPipe, kTimer, kEvents };

/// What can be asked about a blocked thread.
class WaitProbe {
 public:
  virtual ~WaitProbe() = default;

  virtual DescriptorKind descriptor_kind(int descriptor) = 0;
  virtual bool read(std::uint64_t address, std::span<std::byte> bytes) = 0;
  /// Whether `tid` is a live thread of the program.
  virtual bool is_thread(int tid) = 0;
  /// The child process, if there is just one; otherwise 0.
  virtual int only_child() = 0;
  /// Where in the kernel the thread sleeps.
  virtual std::string kernel_function() = 0;
};

Wait classify_wait(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe);

}  // namespace causal::offcpu
