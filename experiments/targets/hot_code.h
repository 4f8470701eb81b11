#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "experiments/plan/phase_tracker.h"
#include "libcausal/process/record.h"
#include "libcausal/symbols/stack_memo.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::experiments {

/// A line or function that samples have met, with the time that a speedup of it would shorten.
struct Spot {
  Frame frame;  ///< As first seen.
  bool is_line = false;
  bool is_engine = false;  ///< It is in a system library, and does work that no line of the user's stands for.
  ModuleId module = kNoModule;
  /// The functions of the binary in which it was seen. Its code is sought there alone, which spares reading the rest.
  std::set<CodeAddress> hosts;
  std::vector<CodeAddress> first_stack;
  double time = 0;  ///< For a line, where it is the innermost in scope. For a function, with its callees.
  double own_time = 0;
  std::set<ThreadId> threads;
  std::map<Spot*, double> callees;  ///< Of a function: those in scope.
  std::map<Spot*, double> leaves;   ///< The functions out of scope that its time ends in.
  std::map<Spot*, double> below;    ///< Those that it passes through or ends in.
  std::map<Spot*, double> callers;  ///< Of a line: the lines that call its function.
  PhaseTracker phase;
};

/// Where the time goes that experiments could shorten.
class HotCode {
 public:
  explicit HotCode(symbols::Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  /// `time` is on the clock of `PhaseTracker`.
  void add(const process::Record& sample, ThreadId thread, Nanoseconds time);

  [[nodiscard]] std::deque<Spot>& spots() { return spots_; }
  [[nodiscard]] double time_of_threads(const Spot& spot) const;
  [[nodiscard]] double time_in_scope() const { return time_in_scope_; }
  /// The modules in which samples met code that is in scope.
  [[nodiscard]] const std::set<ModuleId>& own_modules() const { return own_modules_; }

  /// The code that is known to be in scope, if that has grown since the last call.
  std::optional<std::vector<AddressRange>> take_scope();

 private:
  /// What is at one address: its frames that are in scope, innermost first.
  struct Site {
    std::vector<Spot*> functions;
    std::vector<Spot*> lines;  ///< Null where there is no line information.
    Spot* foreign = nullptr;   ///< The function, if no frame is in scope.
  };

  /// What a sample of one stack adds its time to.
  struct Route {
    std::vector<Spot*> spots;
    std::vector<double*> totals;
    std::vector<double*> leaf_totals;
    bool calls_leaf_itself = false;
  };

  void add_engine(const std::vector<Spot*>& innermost_first, Route& route);
  Route route_of(std::span<const CodeAddress> stack);
  const Site& site_at(CodeAddress address);
  Spot* spot_for(const Frame& frame, bool is_line, CodeAddress address);

  symbols::Symbolizer& symbolizer_;
  std::deque<Spot> spots_;
  std::map<std::pair<std::string, int>, Spot*> lines_;
  std::map<std::pair<ModuleId, std::string>, Spot*> functions_;
  std::unordered_map<CodeAddress, Site> sites_;
  symbols::StackMemo<Route> routes_;
  std::map<ThreadId, double> thread_times_;
  double time_in_scope_ = 0;
  std::set<ModuleId> own_modules_;
  std::set<CodeAddress> surveyed_;
  std::vector<AddressRange> scope_;
  bool scope_has_grown_ = false;
};

}  // namespace causal::experiments
