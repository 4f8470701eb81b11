#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>

#include "libcausal/base/run_control.h"
#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/ring_reader.h"
#include "libcausal/process/shared_memory.h"
#include "libcausal/program/processes.h"
#include "libcausal/program/program_options.h"
#include "libcausal/program/progress_probes.h"
#include "libcausal/program/sample_intake.h"
#include "libcausal/program/thread_roster.h"
#include "libcausal/program/wake_reader.h"
#include "libcausal/symbols/program_check.h"

namespace causal::program {

class LeftOut;

/// A program that runs with the runtime preloaded, turning into a profile: its modules, threads, points, progress,
/// requests, samples and warnings. It can be started again and again, and time runs on from one start to the next.
/// A launched program that still runs when this is destroyed is ended.
class ProfiledProgram {
 public:
  /// Checks what can be known before a run. Throws `Error` for what must stop it, and gives notice of the rest.
  /// `profile` and `control` must outlive this.
  ProfiledProgram(const ProgramOptions& options, protocol::Mode mode, Profile& profile, const RunControl& control);
  ~ProfiledProgram();

  /// Runs the `prepare` command, then starts the program. Throws `Error` if either cannot be done.
  void start();

  /// Takes in what the program has sent, and heeds `control`. Call it at least every 20 ms or so.
  /// Returns false once the last descendant has ended and all of its data is in the profile.
  bool poll();
  /// Sleeps, but no longer than the program lives.
  void wait(Nanoseconds longest);
  /// Ends a launched program, or leaves one under standby. Go on polling.
  void terminate() { processes_->stop(); }

  /// The first process's exit status, or 128 plus its signal; 0 if `terminate` ended it.
  [[nodiscard]] int status() const { return processes_->run().status; }
  [[nodiscard]] int fatal_signal() const { return processes_->run().fatal_signal; }
  [[nodiscard]] bool was_terminated() const { return processes_->run().was_stopped; }
  /// When the latest start was.
  [[nodiscard]] Nanoseconds started() const { return processes_->run().started - origin_; }
  /// From the latest start to the end of the last descendant, without our own latency.
  [[nodiscard]] Nanoseconds run_time() const;
  /// The first process of the latest start.
  [[nodiscard]] int pid() const { return processes_->run().pid; }
  /// Since the run began: the time base of the profile.
  [[nodiscard]] Nanoseconds now() const;
  /// The reading of the monotonic clock at which the run began.
  [[nodiscard]] Nanoseconds origin() const { return origin_; }

  /// Samples, progress and requests from before this time are left out: the warm-up.
  void ignore_until(Nanoseconds time);

  using RecordObserver = std::function<void(const process::Record&, const LiveThread&)>;
  /// Called during `poll` for each record of a known thread, in time order, before an ended thread is unlisted.
  /// A process that calls `exit` sends `kThreadEnd` for the calling thread alone.
  void on_record(RecordObserver observer) { record_observer_ = std::move(observer); }
  /// Called for each sample once it has its names, in the warm-up too.
  void on_sample(SampleIntake::Observer observer) { intake_.observe(std::move(observer)); }
  /// Naming samples takes a core from a measurement. After this, `poll` leaves it to `name_samples` while it can.
  void defer_naming() { defers_naming_ = true; }
  void name_samples() { intake_.process(); }

  /// Whether the runtime tells who ends each wait, for `Profile::wakes`. It is off at first, and changes at once.
  void trace_wakes(bool is_on) { shared_.wake_board.is_on = is_on; }

  /// Busy threads get perf ticks from now on, where those are allowed.
  void want_perf() { threads_.want_perf(); }
  [[nodiscard]] bool has_used_perf() const { return threads_.has_used_perf(); }

  /// By tid.
  [[nodiscard]] const std::map<int, LiveThread>& threads() const { return threads_.live(); }
  [[nodiscard]] const symbols::ProgramCheck& check() const { return check_; }
  [[nodiscard]] ModuleRoster& modules() { return modules_; }
  [[nodiscard]] symbols::Symbolizer& symbolizer() { return modules_.symbolizer(); }
  [[nodiscard]] PointMeter& points() { return points_; }
  [[nodiscard]] process::ExperimentPublisher& experiments() { return experiments_; }

  [[nodiscard]] bool has_runtime() const { return has_seen_threads_; }
  [[nodiscard]] bool has_outside_clients() const;
  [[nodiscard]] bool has_refused_fine_ticks() const { return shared_.losses.fine_ticks.load() != 0; }

 private:
  void report_progress();
  void warn_of_losses();

  // In take_records.cpp.
  void take_records();
  void take_thread_record(const process::Record& record, Nanoseconds time);
  void take_request(const process::Record& record, const LiveThread& thread, Nanoseconds time);
  void take_mapping(const process::Record& record);
  void take_refused_patch(const process::Record& record);

  const ProgramOptions options_;
  Profile& profile_;
  const std::unique_ptr<Processes> processes_;
  const symbols::ProgramCheck& check_ = processes_->check();
  protocol::Shared& shared_ = processes_->shared();
  process::RingReader reader_{shared_.rings};
  process::ExperimentPublisher experiments_{shared_};
  ModuleRoster modules_;
  PointMeter points_{shared_, profile_};
  ProgressProbes probes_;
  ThreadRoster threads_;
  SampleIntake intake_{modules_, profile_};
  WakeReader wakes_;
  std::unique_ptr<LeftOut> left_out_;  ///< Null unless the program is launched and sampled.
  RecordObserver record_observer_;

  Nanoseconds origin_{};
  Nanoseconds ignored_until_{};
  Nanoseconds last_report_{};
  Nanoseconds next_report_{};
  bool defers_naming_ = false;
  bool is_drained_ = true;
  bool has_seen_threads_ = false;
  std::uint64_t recent_requests_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace causal::program
