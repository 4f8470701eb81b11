// From a system call to the kind of wait.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "offcpu/blocked_call.h"
#include "offcpu/wait.h"

namespace causal::offcpu {

enum class DescriptorKind : std::uint8_t { kOther, kFile, kSocket, kPipe, kTimer, kSignals, kEvents };

/// Enough descriptors of a set to tell what it is for.
constexpr std::size_t kDescriptorsToRead = 6;

struct WatchedDescriptor {
  int number = 0;
  DescriptorKind kind = DescriptorKind::kOther;
};

/// Where a thread was last seen to wait for work from outside.
struct ListeningPost {
  int socket = -1;
  std::optional<StackId> stack;
};

/// What can be asked about a blocked thread.
class WaitProbe {
 public:
  virtual ~WaitProbe() = default;

  virtual DescriptorKind descriptor_kind(int descriptor) = 0;
  /// The first `kDescriptorsToRead` members of an epoll set.
  virtual std::vector<WatchedDescriptor> watched_by(int epoll) = 0;
  /// A socket in any epoll set of the process, if it has no other thread to wait there; otherwise -1.
  virtual int socket_in_own_event_sets() = 0;
  /// Whether an io_uring has requests that wait for a descriptor to become ready, which those for a disk never do.
  virtual bool ring_polls(int ring) = 0;
  virtual bool read(std::uint64_t address, std::span<std::byte> bytes) = 0;
  /// Whether `tid` is a live thread of the program.
  virtual bool is_thread(int tid) = 0;
  /// The child process, if there is just one; otherwise 0.
  virtual int only_child() = 0;
  /// Where in the kernel the thread sleeps.
  virtual std::string kernel_function() = 0;
};

/// Whether a system call has no work of its own, beyond going to sleep until something is ready.
bool only_waits(long call);

Wait classify_wait(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe,
                   ListeningPost& post);

}  // namespace causal::offcpu
