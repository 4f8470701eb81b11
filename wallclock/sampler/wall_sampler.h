// The sampler outside the program: blocked and run-queue time with their stacks, and the usage of every thread.
#pragma once

#include <deque>
#include <unordered_map>

#include "wallclock/sampler/round_pacer.h"
#include "wallclock/sampler/thread_watch.h"
#include "wallclock/usage/throttle_meter.h"

namespace causal::wallclock {

struct SamplerOptions {
  int rate = 0;
  Nanoseconds origin{};    ///< The reading of the monotonic clock from which all times here are counted.
  Nanoseconds patience{};  ///< How long a wait may be kept out of the profile to learn who ends it.
  bool use_perf = true;
  bool is_attached = false;
};

class WallSampler {
 public:
  WallSampler(Profile& profile, StackNamer& namer, const SamplerOptions& options);

  [[nodiscard]] Nanoseconds now() const;

  void add(const WatchedThread& thread);
  /// Null for a thread that has ended, or was never added.
  ThreadWatch* find(int tid);
  /// For a thread that sent its last totals. The end of any other is noticed.
  void end(int tid, Nanoseconds time, const protocol::ThreadEnd& totals);
  [[nodiscard]] bool has_just_ended(int tid) const { return tracker_.has_just_ended(tid); }
  void saw_on_cpu(int tid, const offcpu::CpuPoint& point);
  void code_changed(int pid) { unwinder_.code_changed(pid); }

  /// Takes a round of glimpses if one is due.
  void sample();
  [[nodiscard]] Nanoseconds time_to_round() const { return std::max(next_round_ - now(), Nanoseconds{}); }
  /// Brings the totals of all but a crowd's sleepers up to the last glimpse, for a file that is about to end.
  void settle();
  /// Adds to the profile what is settled. Returns the tids of each deadlock that is new.
  std::vector<std::vector<int>> publish();
  void finish();

  [[nodiscard]] std::size_t thread_count(int pid) const;
  /// The mean time between rounds at present.
  [[nodiscard]] Nanoseconds period() const { return pacer_.period(); }
  /// The threads that have run lately.
  [[nodiscard]] std::vector<MeteredThread> active_threads() const;
  [[nodiscard]] ThreadWatch::Shared& shared() { return shared_; }
  [[nodiscard]] bool was_refused() const { return shared_.was_refused; }

 private:
  enum class List : std::uint8_t { kActive, kQuiet, kGone };

  struct Entry {
    Entry(const WatchedThread& thread, ThreadWatch::Shared& shared) : watch(thread, shared) {}

    ThreadWatch watch;
    List list = List::kActive;
    Nanoseconds gone_at{};
  };

  struct Process {
    std::size_t threads = 0;
    Nanoseconds alive_at{};
  };

  void take_round(Nanoseconds time);
  void take_cpu_stacks();
  void ask_for_stops();
  void file(Entry& entry, Nanoseconds time, Nanoseconds reach);
  Nanoseconds silent_end(ThreadWatch& watch);
  void remove(Entry& entry, Nanoseconds time, const protocol::ThreadEnd* totals);
  std::deque<Entry*>& list(List which) { return lists_[static_cast<int>(which)]; }
  void publish_usage();

  Profile& profile_;
  Nanoseconds origin_;
  RemoteUnwinder unwinder_;
  offcpu::WaitTracker tracker_;
  ThreadWatch::Shared shared_;
  RoundPacer pacer_;
  std::optional<ThrottleMeter> throttle_;
  std::unordered_map<int, Entry> threads_;
  std::deque<Entry*> lists_[3];
  std::unordered_map<int, Process> processes_;
  int running_ = 0;
  bool took_cpu_stacks_ = false;  ///< In the last round.
  Nanoseconds next_round_{};
  Nanoseconds own_cpu_{};
  std::minstd_rand random_;
};

}  // namespace causal::wallclock
