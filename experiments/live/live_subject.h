#pragma once

#include "experiments/engine/subject.h"
#include "experiments/live/caveats.h"
#include "experiments/live/first_run.h"
#include "experiments/targets/found_targets.h"
#include "experiments/targets/named_targets.h"
#include "experiments/targets/spin_finder.h"
#include "libcausal/profile/digest.h"
#include "libcausal/profile/profile_writer.h"
#include "libcausal/program/profiled_program.h"
#include "wallclock/usage/usage_meter.h"

namespace causal::experiments {

struct SubjectSettings {
  program::ProgramOptions program;
  std::string output = "profile.causal";
  TargetNames targets;  ///< Empty: they are chosen.
  Nanoseconds warmup{};
  std::optional<Nanoseconds> duration;  ///< After the warm-up.
};

/// A real program under experiment, with its targets and its profile's file.
class LiveSubject final : public Subject {
 public:
  /// Throws `Error` for what must stop a run. `control` must outlive this.
  LiveSubject(const SubjectSettings& options, const RunControl& control);

  void start();
  void terminate();
  /// Adds the warnings that apply so far.
  void review();
  StoredProfile finish();

  /// Call before the start of a plain run, if whole runs may become the unit.
  void keep_first_run();
  /// They have not: the program has a progress point.
  void forget_first_run();
  /// They have. Offers that run's steps, and tells the planner what lay on its critical path.
  void offer_leads(Planner& planner);
  void offer_targets(Planner& planner, Nanoseconds unit);
  /// Throws `Error` if one of them does not exist.
  TargetId name_together(const TargetNames& names);
  /// Whether targets were sought in the samples, and none of those was in scope.
  [[nodiscard]] bool has_only_foreign_code() {
    return last_sample_ > Nanoseconds{} && found_.code().time_in_scope() == 0;
  }

  [[nodiscard]] program::ProfiledProgram& program() { return program_; }
  /// Those that have been stored too.
  std::span<const Pair> checks();

  [[nodiscard]] Nanoseconds now() const override { return program_.now(); }
  bool wait(Nanoseconds longest) override;
  [[nodiscard]] bool is_live() const override { return is_running_ && !program_.was_terminated(); }
  [[nodiscard]] bool is_warming_up() const override { return now() < options_.warmup; }
  void catch_up() override;
  Counters counters() override;
  std::optional<Visit> await_visit(PointId point, std::uint64_t number, Nanoseconds interval, double slowness,
                                   Nanoseconds deadline) override;
  std::deque<EndedRequest> take_requests() override { return std::exchange(requests_, {}); }
  [[nodiscard]] Traits traits() const override;
  bool aim_at(TargetId target) override;
  bool has_new_code(TargetId target) override;
  void set_pace(const protocol::Pace& pace, Nanoseconds unit) override;
  void begin_measuring() override;
  void avoid_scheduler_ticks() override { program_.want_perf(); }
  std::pair<Nanoseconds, Nanoseconds> fine_tick_cost() override;
  Escape likeliest_escape(bool has_slack, bool has_hot_lock) override {
    return caveats_.likeliest_escape(program_, has_slack, has_hot_lock);
  }
  Profile& profile() override { return profile_; }

 private:
  /// How the program was last told of a target.
  struct Aim {
    std::uint16_t identity = 0;
    std::uint64_t code_size = 0;
  };

  std::vector<process::TargetClause> clauses_of(TargetId target);
  void take_record(const process::Record& record, const program::LiveThread& thread);
  void take_sample(const process::Record& record, const Sample& sample);
  void select_threads();
  void meter_usage();
  void store();

  const SubjectSettings options_;
  const RunControl& control_;
  Profile profile_;
  program::ProfiledProgram program_;
  program::PointMeter& points_ = program_.points();
  process::ExperimentPublisher& publisher_ = program_.experiments();
  NamedTargets named_{program_.modules(), profile_};
  FoundTargets found_{program_.modules(), profile_};
  SpinFinder spin_finder_{program_.symbolizer(), publisher_};
  std::optional<ProfileWriter> writer_;
  Digest digest_;
  wallclock::UsageMeter usage_;
  Caveats caveats_;
  std::optional<FirstRun> first_run_;

  std::map<TargetId, std::vector<std::size_t>> joined_;
  std::map<TargetId, Aim> aims_;
  std::uint16_t last_identity_ = 0;
  std::vector<std::string> selected_threads_;
  std::vector<Pair> held_back_;  ///< Of named targets that no sample has met yet.
  std::deque<EndedRequest> requests_;
  std::map<int, Nanoseconds> unseen_by_thread_;
  ThreadTotals ended_totals_;
  std::optional<Nanoseconds> measuring_since_;
  Nanoseconds virtual_start_{};  ///< Of the measuring.
  Nanoseconds last_sample_{};
  Nanoseconds next_store_{};
  bool target_is_wait_ = false;
  bool has_jvm_ = false;
  bool is_running_ = false;
  bool has_started_ = false;
  bool has_stretched_ = false;
};

}  // namespace causal::experiments
