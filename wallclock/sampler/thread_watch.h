#pragma once

#include <map>
#include <optional>

#include "libcausal/profile/process_roster.h"
#include "libcausal/profile/profile.h"
#include "libcausal/profile/thread_names.h"
#include "libcausal/protocol/thread_slot.h"
#include "offcpu/wait_tracker.h"
#include "wallclock/sampler/outside_cpu.h"
#include "wallclock/sampler/thread_probe.h"
#include "wallclock/usage/thread_meter.h"

namespace causal::wallclock {

struct WatchedThread {
  MeteredThread metered;
  ThreadId id = 0;
  protocol::ThreadSlot* slot = nullptr;  ///< Null where there is no runtime, so that its CPU stacks are ours to take.
};

/// Takes glimpses of one thread, and turns them into samples. Times are since the run began.
class ThreadWatch {
 public:
  struct Shared {
    Profile& profile;
    offcpu::WaitTracker& tracker;
    OutsideCpu::Shared cpu;
    std::vector<Usage> usage;
    bool was_refused = false;          ///< Some thread's stack was not ours to read.
    ProcessRoster processes{profile};  ///< Those that no runtime has announced.

    /// `parent` is 0 if it is not known.
    void read_command(int pid, int parent);
  };

  enum class Seen : std::uint8_t { kRunning, kBlocked, kHidden, kUnchanged, kGone };

  ThreadWatch(const WatchedThread& thread, Shared& shared);

  /// Sees what the thread is doing, as quickly as can be: our own work delays threads, and is delayed by them.
  Seen glimpse();
  /// Does the slow part for the last glimpse, which stands for the time since the one before, or at most for `reach`.
  void study(Nanoseconds now, Nanoseconds reach);
  [[nodiscard]] Seen seen() const { return seen_; }
  /// A sample that the runtime took.
  void saw_on_cpu(const offcpu::CpuPoint& point);
  /// Accounts for the time up to the last glimpse.
  void settle();
  void end(Nanoseconds time, const protocol::ThreadEnd* totals);

  /// The runtime has announced the thread, late or after `exec`.
  void rebind(ThreadId id, protocol::ThreadSlot* slot);

  [[nodiscard]] const WatchedThread& thread() const { return thread_; }
  [[nodiscard]] offcpu::ThreadTimeline& timeline() { return timeline_; }
  [[nodiscard]] OutsideCpu* outside_cpu() { return cpu_ ? &*cpu_ : nullptr; }
  [[nodiscard]] Nanoseconds seen_at() const { return seen_at_; }
  [[nodiscard]] Nanoseconds changed_at() const { return changed_at_; }
  [[nodiscard]] Nanoseconds settled_at() const { return settled_at_; }

 private:
  using WrappedCall = std::pair<protocol::WaitKind, std::uint64_t>;

  std::optional<offcpu::Wait> read_wait();
  [[nodiscard]] std::optional<offcpu::Wait> wait_being_left() const;
  std::optional<StackId> read_stack();
  /// Nothing unless `futex` is the lock of the thread's interpreter.
  std::optional<int> holder_of_interpreter_lock(std::uint64_t futex);
  Usage take_usage(Nanoseconds time);
  void follow_name();
  void take_id(ThreadId id);
  void choose_cpu_source(const Usage& usage);
  void account(Usage usage, bool is_last);

  WatchedThread thread_;
  Shared& shared_;
  offcpu::ThreadTimeline& timeline_;
  ThreadMeter meter_;
  ThreadProbe probe_;
  std::optional<OutsideCpu> cpu_;
  offcpu::ListeningPost post_;
  process::ProcFile name_file_;
  ThreadNames names_;
  process::ScriptName script_name_;
  std::string kernel_name_;
  Nanoseconds named_at_{};
  ThreadProbe::State state_ = ThreadProbe::State::kRunning;
  Seen seen_ = Seen::kRunning;
  WrappedCall wrapped_call_;  ///< As of the last glimpse.
  std::map<WrappedCall, offcpu::Wait> wrapped_waits_;
  bool seldom_works_in_calls_ = false;
  process::Schedule blocked_schedule_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, StackId> recent_stacks_;  ///< By sp and pc.
  std::size_t stack_bytes_ = 2048;
  Nanoseconds silent_cpu_{};
  Nanoseconds seen_at_;
  Nanoseconds changed_at_;
  Nanoseconds settled_at_;
};

}  // namespace causal::wallclock
