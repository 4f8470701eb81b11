#include "commands/doctor.h"

#include <algorithm>

#include "checkup/machine.h"
#include "checkup/trial.h"
#include "libcausal/program/code_search.h"
#include "libcausal/symbols/program_check.h"

namespace causal::commands {
namespace {

const char* subject_of(const symbols::ProgramProblem& problem) {
  if (problem.kind == symbols::ProgramProblem::Kind::kNoDebugInformation) return "debug information";
  return problem.kind == symbols::ProgramProblem::Kind::kPrivileged ? "privileges" : "executable";
}

/// Such a program can be recorded, though it takes no runtime.
bool is_go(const symbols::ProgramProblem& problem) { return problem.kind == symbols::ProgramProblem::Kind::kGo; }

std::vector<report::Finding> findings_about(const symbols::ProgramCheck& check) {
  using enum report::Finding::Level;
  std::vector<report::Finding> findings;
  for (const symbols::ProgramProblem& problem : check.problems) {
    findings.push_back(
        {problem.prevents_preload() && !is_go(problem) ? kBlocked : kLimited, subject_of(problem), problem.message});
  }
  for (const std::string& name : check.missing_libraries) {
    findings.push_back({kBlocked, "libraries", name + " is not found.\n  Add its folder to LD_LIBRARY_PATH."});
  }
  if (std::ranges::find(findings, kBlocked, &report::Finding::level) != findings.end()) return findings;
  if (std::ranges::any_of(check.problems, is_go)) return findings;

  const std::string kind = check.is_script ? " is a script; every program that it starts is profiled."
                                           : " is dynamically linked and built for this machine.";
  findings.insert(findings.begin(), {kGood, "executable", check.path + kind});
  if (check.interpreter != symbols::Interpreter::kNone) {
    findings.push_back({kGood, "debug information", "not needed: names and lines are read from the running program."});
  } else if (check.problems.empty() && !check.starts_programs) {
    findings.push_back({kGood, "debug information", "found."});
  }
  return findings;
}

report::Finding finding_about_points(const symbols::ProgramCheck& check, const report::Diagnosis& diagnosis,
                                     bool had_trial) {
  using enum report::Finding::Level;
  const char* const subject = "progress points";
  if (!diagnosis.points.empty()) return {kGood, subject, "reached in the trial run."};
  if (check.has_progress_points && !had_trial) return {kGood, subject, "compiled in."};
  if (check.has_progress_points) {
    return {kLimited, subject, "compiled in, but not reached in the trial run.\n  Give it work, or a longer --trial."};
  }
  if (check.interpreter != symbols::Interpreter::kNone)
    return {kLimited, subject, "none found.\n  " + program::how_to_mark_progress(check.interpreter)};
  return {kLimited, subject,
          "none found.\n  Add CAUSAL_PROGRESS where a unit of work ends, name a function with --progress, or make the "
          "whole run the unit with --repeat."};
}

}  // namespace

Syntax syntax_of(DoctorOptions& options) {
  const Options own{
      {"trial", kDuration, options.trial, "end each trial run after this long (2s)"},
      {"no-trial", kFlag, options.no_trial, "check the program without running it"},
  };
  return {
      "causal doctor [options] [PROGRAM [ARGS]]\n\n"
      "Checks what this machine and the program allow. Runs the program briefly, up\n"
      "to twice, to suggest progress points. Exits with 1 if it cannot be profiled.",
      own + options_of(options.program), true};
}

report::Diagnosis doctor(const DoctorOptions& options, const RunControl& control) {
  const process::LaunchOptions& launch = options.program.launch;
  report::Diagnosis diagnosis{.machine = checkup::judge_machine(checkup::examine_machine(launch))};
  if (launch.command.empty()) return diagnosis;
  const symbols::ProgramCheck check =
      check_program(launch.command.front(), symbols::SearchPaths::of(launch.environment, launch.directory));
  diagnosis.program = findings_about(check);
  if (diagnosis.is_blocked() || std::ranges::any_of(check.problems, is_go)) return diagnosis;
  const bool has_trial = options.trial > Nanoseconds{} && !options.no_trial;
  if (has_trial) checkup::run_trials(options.program, options.trial, control, diagnosis);
  diagnosis.program.push_back(finding_about_points(check, diagnosis, has_trial));
  return diagnosis;
}

}  // namespace causal::commands
