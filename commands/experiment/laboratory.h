#pragma once

#include <deque>
#include <map>
#include <optional>

#include "commands/experiment/caveats.h"
#include "commands/experiment/found_targets.h"
#include "commands/experiment/named_targets.h"
#include "commands/experiment/spin_finder.h"
#include "commands/program/parts.h"
#include "commands/run.h"
#include "experiments/plan/method.h"
#include "libcausal/profile/profile_writer.h"
#include "wallclock/usage_meter.h"

namespace causal {

/// A program under experiment: its targets, its profile and the file. Others decide what to try and how to time it.
class Laboratory {
 public:
  struct EndedRequest {
    Nanoseconds time;
    PointId point;
    Nanoseconds virtual_latency;
  };

  /// Throws `Error` for what must stop a run. `control` must outlive this.
  Laboratory(const RunOptions& options, const RunControl& control);

  void start();
  /// Waits for `longest` at most and takes in what is urgent. False once the program has ended.
  bool pump(Nanoseconds longest);
  /// Does what takes time and can wait for a moment between measurements.
  void catch_up();
  void terminate();
  /// Whether the program runs on, and has not been told to end.
  [[nodiscard]] bool is_live() const { return is_running_ && !parts_.terminated_at; }

  /// Progress has begun, so samples count towards targets from now on.
  void begin_measuring();
  void offer_targets(Planner& planner, Nanoseconds unit);
  /// Throws `Error` if one of them does not exist.
  TargetId name_together(const TargetNames& names);

  /// Takes effect with the next `set_pace`. False if the target's code is not known.
  bool aim_at(TargetId target);
  /// Begins a window. `unit` is the usual time between visits, or zero.
  void set_pace(const protocol::Pace& pace, Nanoseconds unit = {});
  /// Begins fine ticks if threads were seen to meet with no call. Ask before each trial.
  const Method& choose_method(Nanoseconds interval);
  /// These add a check to the profile. `has_slack` is for `Caveats`.
  void add_control(const Trial& trial, int grain, const Window& plain, const Window& control, bool has_slack,
                   bool has_peers, Nanoseconds interval);
  void add_slowdown(const Trial& trial, int grain, int slowdown, const Window& baseline, const Window& slowed);

  /// Adds the warnings that apply so far.
  void review();
  RunResult finish(int status);

  [[nodiscard]] Nanoseconds now() const { return program_.now(); }
  [[nodiscard]] bool is_warming_up() const { return now() < options_.warmup; }
  [[nodiscard]] Profile& profile() { return profile_; }
  [[nodiscard]] ProfiledProgram& program() { return program_; }
  [[nodiscard]] ProfiledProgram::Parts& parts() { return parts_; }
  /// The profile's own are taken away as they are stored.
  [[nodiscard]] std::span<const Pair> recent_checks() const { return recent_checks_; }
  [[nodiscard]] Method& method() { return method_; }
  [[nodiscard]] std::deque<EndedRequest>& requests() { return requests_; }
  /// Of threads that have ended too.
  [[nodiscard]] ThreadTotals thread_totals() const;
  /// Whether targets were sought in the samples, and none of those was in scope.
  [[nodiscard]] bool has_only_foreign_code() {
    return last_sample_ > Nanoseconds{} && found_.code().time_in_scope() == 0;
  }

 private:
  void take_record(const Record& record, const LiveThread& thread);
  void take_sample(const Record& record, const Sample& sample);
  void add_check(const Pair& check);
  void select_threads();
  void meter_usage();
  void store();

  const RunOptions options_;
  const RunControl& control_;
  Profile profile_;
  ProfiledProgram program_;
  ProfiledProgram::Parts& parts_ = program_.parts();
  NamedTargets named_{parts_.modules, profile_};
  FoundTargets found_{program_.symbolizer(), profile_};
  ExperimentPublisher publisher_{parts_.shared};
  SpinFinder spin_finder_{program_.symbolizer(), publisher_};
  std::optional<ProfileWriter> writer_;
  UsageMeter usage_;
  Caveats caveats_;
  Method method_;
  std::vector<Pair> recent_checks_;

  std::map<TargetId, std::vector<std::size_t>> joined_;
  std::vector<std::string> selected_threads_;
  std::deque<EndedRequest> requests_;
  std::map<int, Nanoseconds> unseen_by_thread_;
  ThreadTotals ended_totals_;
  std::optional<Nanoseconds> measuring_since_;
  Nanoseconds delay_before_measuring_{};
  Nanoseconds last_sample_{};
  Nanoseconds next_store_{};
  bool is_running_ = false;
  bool has_started_ = false;
  bool has_stretched_ = false;
};

}  // namespace causal
