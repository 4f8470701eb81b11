#pragma once

#include <functional>
#include <map>

#include "libcausal/process/proc_file.h"
#include "libcausal/process/process_memory.h"
#include "offcpu/classify.h"

namespace causal::wallclock {

/// Looks at one thread through /proc, and never signals or stops it.
class ThreadProbe final : public offcpu::WaitProbe {
 public:
  enum class State : std::uint8_t {
    kRunning,
    kBlocked,
    kHidden,      ///< Blocked, but we may not look.
    kIdleWorker,  ///< An io_uring's thread in the kernel, which has no stack.
    kBusyWorker,  ///< The same, waiting for a disk.
    kEnded,
  };

  ThreadProbe(int pid, int tid, std::function<bool(int)> is_thread);

  State look();
  /// What the last `look` that found the thread blocked saw.
  [[nodiscard]] const offcpu::BlockedCall& call() const { return call_; }

  offcpu::DescriptorKind descriptor_kind(int descriptor) override;
  std::vector<offcpu::WatchedDescriptor> watched_by(int epoll) override;
  int socket_in_own_event_sets() override;
  bool ring_polls(int ring) override;
  bool read(std::uint64_t address, std::span<std::byte> bytes) override;
  bool is_thread(int tid) override;
  int only_child() override;
  std::string kernel_function() override { return process::read_whole(folder_ + "wchan"); }

 private:
  template <class Value>
  struct Remembered {
    Value value{};
    Nanoseconds until{};
  };

  std::vector<offcpu::WatchedDescriptor> read_event_set(int epoll);

  int pid_;
  int tid_;
  std::string folder_;
  process::ProcFile call_file_;
  offcpu::BlockedCall call_;
  std::function<bool(int)> is_thread_;
  /// By descriptor and stack pointer, since a number may be used for one set after another.
  std::map<std::pair<int, std::uint64_t>, Remembered<std::vector<offcpu::WatchedDescriptor>>> event_sets_;
  std::map<int, Remembered<bool>> polling_rings_;
  Nanoseconds next_search_{};
};

/// The processes that one thread has started and not yet waited for.
std::vector<int> children_of(const std::string& task_folder);

/// The ids of a process's threads; none if it is gone.
/// From /proc/PID/task/TID/syscall. Nothing for a thread that is running or runnable.
std::optional<offcpu::BlockedCall> parse_blocked_call(std::string_view text);

}  // namespace causal::wallclock
