#include "commands/doctor.h"

#include <algorithm>

#include "commands/checkup/machine.h"
#include "commands/checkup/trial.h"
#include "libcausal/symbols/program_check.h"
#include "report/figures.h"
#include "report/terminal_text.h"

namespace causal {
namespace {

const char* subject_of(const ProgramProblem& problem) {
  if (problem.kind == ProgramProblem::Kind::kNoDebugInformation) return "debug information";
  return problem.kind == ProgramProblem::Kind::kPrivileged ? "privileges" : "executable";
}

std::vector<Finding> findings_about(const ProgramCheck& check) {
  using enum Finding::Level;
  std::vector<Finding> findings;
  for (const ProgramProblem& problem : check.problems) {
    findings.push_back({problem.prevents_preload() ? kBlocked : kLimited, subject_of(problem), problem.message});
  }
  for (const std::string& name : check.missing_libraries) {
    findings.push_back({kBlocked, "libraries", name + " is not found.\n  Add its folder to LD_LIBRARY_PATH."});
  }
  if (std::ranges::find(findings, kBlocked, &Finding::level) != findings.end()) return findings;

  const std::string kind = check.is_script ? " is a script; every program that it starts is profiled."
                                           : " is dynamically linked and built for this machine.";
  findings.insert(findings.begin(), {kGood, "executable", check.path + kind});
  if (check.problems.empty() && !check.starts_programs) findings.push_back({kGood, "debug information", "found."});
  return findings;
}

Finding finding_about_points(const ProgramCheck& check, const Diagnosis& diagnosis, bool had_trial) {
  using enum Finding::Level;
  const char* const subject = "progress points";
  if (!diagnosis.points.empty()) return {kGood, subject, "reached in the trial run."};
  if (check.has_progress_points && !had_trial) return {kGood, subject, "compiled in."};
  if (check.has_progress_points) {
    return {kLimited, subject, "compiled in, but not reached in the trial run.\n  Give it work, or a longer --trial."};
  }
  return {kLimited, subject,
          "none found.\n  Add CAUSAL_PROGRESS where a unit of work ends, name a function with --progress, or make the "
          "whole run the unit with --repeat."};
}

void write_findings(std::ostream& out, const char* heading, const std::vector<Finding>& findings,
                    const TextStyle& style) {
  constexpr const char* kMarks[] = {"  ok       ", "  limited  ", "  blocked  "};
  constexpr Ink kInks[] = {Ink::kPlain, Ink::kCaution, Ink::kBad};
  out << style.paint(heading, Ink::kStrong) << '\n';
  for (const Finding& finding : findings) {
    const auto level = static_cast<std::size_t>(finding.level);
    write_paragraph(out, style, kMarks[level], finding.subject + ": " + finding.message, kInks[level]);
  }
}

void write_rates(std::ostream& out, const char* heading, const std::vector<PointRate>& rates, const TextStyle& style) {
  if (rates.empty()) return;
  ColumnTable table("rrl", {"per second", "active for", heading});
  for (const PointRate& rate : rates) {
    table.add_row({{figures::amount(rate.per_second)}, {figures::percent(100 * rate.steadiness, 0)}, {rate.name}});
  }
  out << '\n';
  table.write(out, style);
}

}  // namespace

bool Diagnosis::is_blocked() const {
  const auto blocks = [](const Finding& finding) { return finding.level == Finding::Level::kBlocked; };
  return std::ranges::any_of(machine, blocks) || std::ranges::any_of(program, blocks);
}

Diagnosis doctor(const DoctorOptions& options, const RunControl& control) {
  const LaunchOptions& launch = options.program.launch;
  Diagnosis diagnosis{.machine = judge_machine(examine_machine(launch))};
  if (launch.command.empty()) return diagnosis;
  const ProgramCheck check =
      check_program(launch.command.front(), SearchPaths::of(launch.environment, launch.directory));
  diagnosis.program = findings_about(check);
  if (diagnosis.is_blocked()) return diagnosis;
  const bool has_trial = options.trial > Nanoseconds{};
  if (has_trial) run_trials(options, control, diagnosis);
  diagnosis.program.push_back(finding_about_points(check, diagnosis, has_trial));
  return diagnosis;
}

void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, const TextStyle& style) {
  write_findings(out, "This machine", diagnosis.machine, style);
  if (diagnosis.program.empty()) return;
  write_findings(out << '\n', "The program", diagnosis.program, style);
  write_rates(out, "progress point", diagnosis.points, style);
  write_rates(out, "function", diagnosis.suggestions, style);
  if (diagnosis.suggestions.empty()) return;
  out << "\nChoose a function that is called once for each unit of work, such as:\n  causal run --progress "
      << printable(as_shell_word(diagnosis.suggestions.front().name)) << " -- PROGRAM\n";
}

}  // namespace causal
