#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "libcausal/process/interpreter.h"
#include "libcausal/process/record.h"
#include "libcausal/profile/process_roster.h"
#include "libcausal/profile/profile.h"
#include "libcausal/profile/thread_names.h"
#include "libcausal/program/live_thread.h"
#include "libcausal/program/perf_ticks.h"
#include "libcausal/program/processes.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {

/// The time between the scheduler's ticks, which are when the threads' timers fire.
inline Nanoseconds scheduler_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return Nanoseconds(resolution.tv_nsec);
}

/// The program's live threads, their entries in the profile, and their perf ticks.
class ThreadRoster {
 public:
  /// `period` is zero where threads are not sampled, and `perf_period` to leave them to their timers.
  ThreadRoster(protocol::Shared& shared, Profile& profile, Nanoseconds period, Nanoseconds perf_period)
      : shared_(shared), profile_(profile), period_(period), perf_period_(perf_period) {}

  /// `finder(pid, tid)` gives the interpreter whose own names for threads are to be used, or null.
  void name_by(std::function<process::Interpreter*(int, int)> finder) { find_interpreter_ = std::move(finder); }

  [[nodiscard]] const std::map<int, LiveThread>& live() const { return live_; }
  [[nodiscard]] LiveThread* find(int tid);

  /// For a `kThreadStart` record. `brief` threads, whose end is known already, share an entry.
  void add(const protocol::RecordHeader& start, Nanoseconds time, const std::string* brief_name);
  /// For a `kCommandLine` record.
  void note_command(const process::Record& record, Nanoseconds time);
  void rename(LiveThread& thread, const std::string& kernel_name);
  /// Reads its name again, and says whether it still lives.
  bool refresh(LiveThread& thread);
  /// A thread that has only called `exit` stays listed until it is gone.
  void note_end(const LiveThread& thread, bool process_exits);

  /// For a thread that has turned out to use the CPU.
  void note_busy(const LiveThread& thread, const Processes& tree);
  /// From now on, such threads get perf ticks.
  void want_perf() { wants_perf_ = true; }
  [[nodiscard]] bool has_used_perf() const { return has_used_perf_; }
  /// The name of a thread that the scheduler's ticks mostly missed, and that got no perf ticks instead.
  [[nodiscard]] const std::optional<std::string>& missed_thread() const { return missed_thread_; }

  /// Reads names and CPU times again, and unlists threads that ended without a word. Looks at a bounded number of them.
  void sweep(const Processes& tree);
  /// For when no process is left.
  void clear();

 private:
  struct Details {
    std::unique_ptr<PerfTicks> ticks;
    Nanoseconds cpu{};
    ThreadNames names;
    process::ScriptName script_name;
    Nanoseconds refreshed_at{};
    bool tried_perf = false;
    bool shares_entry = false;
  };

  ThreadId shared_entry(int pid, const std::string& name);
  void follow_exec(LiveThread& thread, const std::string& name);
  void read_command(int pid, int parent);
  void remove(int tid);
  void check_ticks(const LiveThread& thread, const Processes& tree);

  protocol::Shared& shared_;
  Profile& profile_;
  Nanoseconds period_;
  Nanoseconds perf_period_;
  std::function<process::Interpreter*(int, int)> find_interpreter_;
  bool wants_perf_ = false;
  bool has_used_perf_ = false;
  std::size_t threads_with_perf_ = 0;
  std::optional<std::string> missed_thread_;
  std::map<int, LiveThread> live_;
  std::map<int, Details> details_;
  ProcessRoster processes_{profile_};
  std::map<std::tuple<int, std::string, std::optional<ProcessId>>, ThreadId> shared_entries_;
  std::vector<int> exiting_;
  std::vector<int> dead_;
  int swept_up_to_ = 0;
};

}  // namespace causal::program
