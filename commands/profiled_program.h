#pragma once

#include <functional>
#include <map>
#include <memory>

#include "commands/live_thread.h"
#include "commands/program_options.h"
#include "commands/run_control.h"
#include "libcausal/process/record.h"
#include "libcausal/profile/profile.h"
#include "libcausal/protocol/shared.h"

namespace causal {

class Symbolizer;

/// A program that runs with the runtime preloaded, turning into a profile: its modules, threads, points, progress,
/// requests, samples and warnings. It can be started again and again, and time runs on from one start to the next.
class ProfiledProgram {
 public:
  /// Checks what can be known before a run. Throws `Error` for what must stop it, and gives notice of the rest.
  /// `profile` and `control` must outlive this.
  ProfiledProgram(const ProgramOptions& options, protocol::Mode mode, Profile& profile, const RunControl& control);
  /// Ends a program that still runs.
  ~ProfiledProgram();

  /// Runs the `prepare` command, then starts the program. Throws `Error` if either cannot be done.
  void start();

  /// Takes in what the program has sent, and heeds `control`. Call it at least every 20 ms or so.
  /// Returns false once the last descendant has ended and all of its data is in the profile.
  bool poll();
  /// Sleeps, but no longer than the program lives.
  void wait(Nanoseconds longest);
  /// Sends SIGTERM to the whole tree, and later SIGKILL to what ignores it. Go on polling.
  void terminate();

  /// The first process's exit status, or 128 plus its signal; 0 if `terminate` ended it.
  [[nodiscard]] int status() const;
  /// From the latest start to the end of the last descendant, without our own latency.
  [[nodiscard]] Nanoseconds run_time() const;
  /// The first process of the latest start.
  [[nodiscard]] int pid() const;
  /// Since the run began: the time base of the profile.
  [[nodiscard]] Nanoseconds now() const;
  /// The reading of the monotonic clock at which the run began.
  [[nodiscard]] Nanoseconds origin() const;

  /// Samples, progress and requests from before this time are left out: the warm-up.
  void ignore_until(Nanoseconds time);

  /// By tid.
  [[nodiscard]] const std::map<int, LiveThread>& threads() const;
  /// Called during `poll` for each record of a known thread, in time order, before an ended thread is unlisted.
  /// A process that calls `exit` sends `kThreadEnd` for the calling thread alone.
  void on_record(std::function<void(const Record&, const LiveThread&)> observer);

  /// Reads the name of a live thread again. Each one that outlives a `poll` has its own entry in the profile.
  void refresh_name(int tid);

  [[nodiscard]] Symbolizer& symbolizer();
  /// The id that the symbolizer knows a file by, which is added if it is new.
  ModuleId module_id(const std::string& path, bool is_program);

  /// Adds a warning to the profile, once.
  void warn(const Warning& warning);

  struct Parts;
  /// For the experiment loop, which needs the shared memory.
  [[nodiscard]] Parts& parts();

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace causal
