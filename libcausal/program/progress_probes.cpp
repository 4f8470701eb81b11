#include "libcausal/program/progress_probes.h"

#include <algorithm>

#include "libcausal/base/error.h"
#include "libcausal/process/task_list.h"

namespace causal::program {

ProgressProbes::ProgressProbes(const std::vector<std::string>& names, bool may_use_perf, protocol::Shared& shared,
                               ModuleRoster& modules, PointMeter& points, Warn warn)
    : shared_(shared), modules_(modules), python_(shared, points), warn_(std::move(warn)), may_use_perf_(may_use_perf) {
  if (names.size() > protocol::PointBoard::kMaxPoints / 2) throw Error("--progress can be given 128 times at most.");
  for (const std::string& name : names) {
    if (std::ranges::find(probes_, name, &Probe::name) != probes_.end()) continue;
    probes_.push_back({.name = name, .line = parse_source_line(name), .point = points.add_probe(name)});
  }
}

void ProgressProbes::update() {
  for (; modules_seen_ < modules_.ids().size(); ++modules_seen_) {
    const ModuleId module = modules_.ids()[modules_seen_];
    for (Probe& probe : probes_) {
      // The program's own `accept` or `send` is meant, not libc's.
      if ((probe.is_found || python_.has(probe.point)) && !modules_.is_own(module)) continue;
      probe.line ? seek_line(probe, module) : seek_function(probe, module);
    }
    shared_.modules.has_breakpoints[module - 1].store(has_breakpoints_in(module));
    modules_.answer(module);
  }
}

void ProgressProbes::seek_line(Probe& probe, ModuleId module) {
  symbols::Symbolizer& symbolizer = modules_.symbolizer();
  const auto addresses = symbolizer.breakpoint_addresses(module, probe.line->file, probe.line->line);
  if (addresses.empty()) probe.misses.add(symbolizer.line_ranges(module, probe.line->file, probe.line->line));
  for (const CodeAddress address : addresses) {
    probe.is_found = true;
    add_breakpoint(probe, address);
  }
}

void ProgressProbes::seek_function(Probe& probe, ModuleId module) {
  symbols::Symbolizer& symbolizer = modules_.symbolizer();
  if (symbolizer.module_name(module).starts_with("libcausal")) return;
  const symbols::FunctionMatch match = symbolizer.function_ranges(module, probe.name);
  if (match.ranges.empty()) return probe.misses.add(match);
  probe.is_found = true;
  probe.module = module;
  if (python_.has(probe.point)) return;
  if (match.has_inlined_copies) {
    probe.obstacle =
        "the compiler inlined it, and calls that were inlined have no entry to count. Mark it "
        "__attribute__((noinline)), or name a line of it: --progress FILE:LINE";
  }
  for (const CodeAddress entry : match.entries) {
    const symbols::EntryPlan plan = symbolizer.plan_entry_patch(entry);
    if (plan.patch && patch_owners_.size() < protocol::ModuleBoard::kMaxPatches && patched_.insert(entry).second) {
      add_patch(probe, module, *plan.patch);
    } else if (!add_breakpoint(probe, entry)) {
      probe.obstacle =
          "it cannot be patched (" + (plan.patch ? "it is patched already" : plan.refusal) + "), and " + probe.obstacle;
    }
  }
}

void ProgressProbes::add_patch(Probe& probe, ModuleId module, const protocol::EntryPatch& patch) {
  protocol::ModuleBoard::Patch& published = shared_.modules.patches[patch_owners_.size()];
  published.module = module;
  published.point = probe.point;
  published.entry = patch;
  patch_owners_.push_back(&probe);
  shared_.modules.patch_count.store(patch_owners_.size(), std::memory_order_release);
  probe.is_counted = true;
}

bool ProgressProbes::has_breakpoints() {
  if (!breakpoint_cost_) breakpoint_cost_ = may_use_perf_ ? BreakpointCounter::measure_cost() : Nanoseconds{};
  return *breakpoint_cost_ > Nanoseconds{};
}

bool ProgressProbes::add_breakpoint(Probe& probe, CodeAddress address) {
  if (!has_breakpoints()) {
    probe.obstacle =
        "a hardware breakpoint needs perf events, which are not allowed here. Name a function "
        "(--progress FUNCTION), or add CAUSAL_PROGRESS to the source";
    return false;
  }
  if (breakpoint_count_ == BreakpointCounter::kMaxAddresses) {
    probe.obstacle =
        "it needs more than the processor's four breakpoints. Name a function, or a line with fewer copies";
    return false;
  }
  ++breakpoint_count_;
  probe.breakpoints.push_back(address);
  return probe.is_counted = true;
}

std::string ProgressProbes::explain_absence(const Probe& probe) {
  return probe.line ? probe.misses.explain_line("--progress", *probe.line)
                    : probe.misses.explain_function("--progress", probe.name);
}

bool ProgressProbes::is_interpreter(ModuleId module) const {
  const std::string name = modules_.symbolizer().module_name(module);
  return name.starts_with("python") || name.starts_with("libpython");
}

PythonProbes::Compiled ProgressProbes::compiled_match(const Probe& probe) const {
  if (probe.module == kNoModule) return {};
  return {modules_.symbolizer().module_name(probe.module),
          modules_.is_own(probe.module) && !is_interpreter(probe.module)};
}

void ProgressProbes::prepare(const symbols::ProgramCheck& check, ModuleId executable) {
  const bool has_python = std::ranges::any_of(modules_.ids(), [&](ModuleId module) { return is_interpreter(module); });
  const bool is_compiled_program = !check.starts_programs && executable != kNoModule && !is_interpreter(executable);
  for (const Probe& probe : probes_) {
    if (!probe.is_found) refuse_python_line(probe.name);
    if (!probe.is_found && ((check.all_code_is_known() && !has_python) || probe.misses.has_file()))
      throw Error(explain_absence(probe));
    if (!is_compiled_program || probe.module != executable) python_.add(probe.name, probe.point);
  }
  python_.publish();
  // In Python, it is too early to say that a compiled function is meant.
  if (!has_python) review({});
}

bool ProgressProbes::has_breakpoints_in(ModuleId module) const {
  return std::ranges::any_of(probes_, [=](const Probe& probe) {
    return std::ranges::find(probe.breakpoints, module, module_of) != probe.breakpoints.end();
  });
}

bool ProgressProbes::watch_address(Probe& probe, int pid, std::uint64_t address) {
  if (!watched_.emplace(pid, address).second) return true;
  bool is_watched = false;
  for (const int tid : process::list_tasks(pid)) is_watched = probe.counter.watch(tid, address) || is_watched;
  return is_watched;
}

void ProgressProbes::watch(int pid, ModuleId module, std::uint64_t bias) {
  for (Probe& probe : probes_) {
    for (const CodeAddress breakpoint : probe.breakpoints) {
      if (module_of(breakpoint) == module) watch_address(probe, pid, bias + offset_of(breakpoint));
    }
  }
}

void ProgressProbes::replace_patch(int pid, std::size_t patch, std::uint64_t address) {
  if (patch >= patch_owners_.size()) return;
  Probe& probe = *patch_owners_[patch];
  if (python_.has(probe.point)) return;
  if (has_breakpoints() && watch_address(probe, pid, address)) return;
  probe.obstacle =
      "a process was not allowed to change its code, or something else had changed it, and it got no hardware "
      "breakpoint either. Name another function, or add CAUSAL_PROGRESS to the source";
}

void ProgressProbes::collect(std::optional<Nanoseconds> elapsed) {
  python_.choose(elapsed);
  for (Probe& probe : probes_) {
    if (python_.has(probe.point)) {
      probe.breakpoints.clear();
      probe.counter.clear();
    }
    const std::uint64_t hits = probe.counter.take();
    probe.hits += hits;
    if (hits > 0) shared_.points.counters[probe.point].visits.count.fetch_add(hits);
  }
}

void ProgressProbes::end_run() {
  for (Probe& probe : probes_) probe.counter.clear();
  watched_.clear();
}

void ProgressProbes::review(Nanoseconds run_time) const {
  constexpr double kTolerableCost = 0.02;
  const bool has_run = run_time > Nanoseconds{};
  for (const Probe& probe : probes_) {
    const std::string subject = "--progress " + probe.name;
    const std::vector<std::string> remarks = python_.remarks(probe.point, compiled_match(probe));
    for (const std::string& remark : remarks) warn_({.message = remark});
    if (python_.has(probe.point)) continue;
    if (!probe.is_found && has_run && remarks.empty()) warn_({.message = explain_absence(probe)});
    if (!probe.obstacle.empty()) {
      warn_({.message = subject + (probe.is_counted ? " misses some visits: " : " cannot be counted: ") +
                        probe.obstacle + "."});
    }
    const double cost = has_run ? static_cast<double>(probe.hits) *
                                      to_seconds(breakpoint_cost_.value_or(Nanoseconds{})) / to_seconds(run_time)
                                : 0;
    if (cost > kTolerableCost) {
      warn_({.message = "the breakpoint of " + subject + " took about " + std::to_string(static_cast<int>(100 * cost)) +
                        "% of the run, which distorts the gains.\n  Name a function or a rarer line, or add "
                        "CAUSAL_PROGRESS to the source.",
             .point = probe.name});
    }
  }
}

}  // namespace causal::program
