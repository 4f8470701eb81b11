#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "libcausal/program/breakpoint_counter.h"
#include "libcausal/program/code_search.h"
#include "libcausal/program/module_roster.h"
#include "libcausal/program/point_meter.h"
#include "libcausal/program/python_probes.h"
#include "libcausal/symbols/program_check.h"

namespace causal::program {

/// The points of `--progress`, in a program that nobody edited. A function's entries are counted by a patch; a line,
/// or a function that cannot be patched, by a breakpoint. Python counts its functions itself.
class ProgressProbes {
 public:
  using Warn = std::function<void(const Warning&)>;

  ProgressProbes(const std::vector<std::string>& names, bool may_use_perf, protocol::Shared& shared,
                 ModuleRoster& modules, PointMeter& points, Warn warn);

  /// Looks for the points in modules that are new, and answers the processes that wait for that.
  void update();
  /// Call it once, before the start. Throws `Error` for a point that is known not to exist, and warns of one that
  /// cannot be counted. Names that the `executable` does not have itself are then sought in Python too.
  void prepare(const symbols::ProgramCheck& check, ModuleId executable);

  [[nodiscard]] bool has_breakpoints_in(ModuleId module) const;
  /// A process has loaded a module at `bias`.
  void watch(int pid, ModuleId module, std::uint64_t bias);
  /// Sets a breakpoint in a process that could not apply a patch at `address`.
  void replace_patch(int pid, std::size_t patch, std::uint64_t address);
  /// Moves the breakpoints' hits to their points, and decides what each name means. See `PythonProbes::choose`.
  void collect(std::optional<Nanoseconds> elapsed);
  void end_run();
  /// Warns of points that were never found, could not be patched, or cost much of the run.
  void review(Nanoseconds run_time) const;

 private:
  struct Probe {
    std::string name;
    std::optional<SourceLine> line;
    std::uint32_t point = 0;
    bool is_found = false;
    ModuleId module = kNoModule;  ///< Where it was found last.
    std::string obstacle;         ///< Why some of its code cannot be counted.
    bool is_counted = false;
    NearMisses misses;
    std::vector<CodeAddress> breakpoints;
    BreakpointCounter counter;
    std::uint64_t hits = 0;
  };

  void seek_line(Probe& probe, ModuleId module);
  void seek_function(Probe& probe, ModuleId module);
  void add_patch(Probe& probe, ModuleId module, const protocol::EntryPatch& patch);
  bool has_breakpoints();
  bool watch_address(Probe& probe, int pid, std::uint64_t address);
  bool add_breakpoint(Probe& probe, CodeAddress address);
  [[nodiscard]] bool is_interpreter(ModuleId module) const;
  [[nodiscard]] PythonProbes::Compiled compiled_match(const Probe& probe) const;
  [[nodiscard]] static std::string explain_absence(const Probe& probe);

  protocol::Shared& shared_;
  ModuleRoster& modules_;
  PythonProbes python_;
  Warn warn_;
  bool may_use_perf_;
  std::optional<Nanoseconds> breakpoint_cost_;
  std::vector<Probe> probes_;
  std::vector<Probe*> patch_owners_;
  std::set<CodeAddress> patched_;
  std::set<std::pair<int, std::uint64_t>> watched_;
  std::size_t modules_seen_ = 0;
  std::size_t breakpoint_count_ = 0;
};

}  // namespace causal::program
