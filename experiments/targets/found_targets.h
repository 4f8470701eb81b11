#pragma once

#include <map>
#include <optional>
#include <vector>

#include "experiments/plan/planner.h"
#include "experiments/targets/contended_locks.h"
#include "experiments/targets/hot_code.h"
#include "libcausal/process/experiment_publisher.h"

namespace causal::experiments {

/// The targets that samples suggest, for a run in which the user named none.
class FoundTargets {
 public:
  FoundTargets(program::ModuleRoster& modules, Profile& profile)
      : symbolizer_(modules.symbolizer()), profile_(profile), code_(symbolizer_), locks_(modules) {}

  /// `time` and `now` count from when progress began.
  void add(const process::Record& record, const Sample& sample, Nanoseconds time);
  /// Makes targets of the processes of one whole run, which took `run_time`.
  void add_steps(std::span<const Sample> samples, Nanoseconds run_time);
  /// `pace` is virtual over real time so far, and `unit` the time between visits.
  void offer_to(Planner& planner, Nanoseconds now, double pace, Nanoseconds unit);
  void publish_phases(Nanoseconds now);

  /// Nothing for a target that is not one of these.
  std::optional<process::TargetClause> clause_of(TargetId target);
  [[nodiscard]] HotCode& code() { return code_; }

 private:
  struct Found {
    Spot* spot = nullptr;    ///< Null for a class.
    Spot* caller = nullptr;  ///< A line or function that must be further out.
    const double* time = nullptr;
    process::TargetClause clause;
    const process::TargetClause* class_clause = nullptr;
    std::size_t hosts_searched = 0;
    double published_phase = 1;
  };

  struct Class {
    double time = 0;
    process::TargetClause clause;
  };

  void find_spots(bool lines, Nanoseconds now);
  void find_classes(Nanoseconds now);
  void refine(TargetId leader);
  [[nodiscard]] bool is_worth_a_trial(const Spot& function, Nanoseconds now) const;
  std::string name_of(const Spot& spot);
  void enlist(Spot& spot, Spot* caller, const double& time, const std::string& refines);
  std::vector<AddressRange> ranges_of(const Spot& spot, bool must_own);

  symbols::Symbolizer& symbolizer_;
  Profile& profile_;
  HotCode code_;
  ContendedLocks locks_;
  std::map<TargetId, Found> found_;
  std::set<std::pair<const Spot*, const Spot*>> enlisted_;
  std::map<std::string, Class> classes_;
  std::map<TargetId, std::pair<process::TargetClause, double>> steps_;  ///< With the share of a run that each takes.
  std::map<std::string, std::size_t> lines_enlisted_;                   ///< By function.
};

}  // namespace causal::experiments
