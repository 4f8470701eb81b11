#include "report/text/diagnosis_text.h"

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"

namespace causal::report {
namespace {

void write_levels(std::ostream& out, const char* heading, const std::vector<Finding>& findings,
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

void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, const TextStyle& style) {
  write_levels(out, "This machine", diagnosis.machine, style);
  if (diagnosis.program.empty()) return;
  write_levels(out << '\n', "The program", diagnosis.program, style);
  write_rates(out, "progress point", diagnosis.points, style);
  write_rates(out, "function", diagnosis.suggestions, style);
  if (diagnosis.suggestions.empty()) return;
  out << "\nChoose a function that is called once for each unit of work, such as:\n  causal run --progress "
      << printable(as_shell_word(diagnosis.suggestions.front().name)) << " -- PROGRAM\n";
}

}  // namespace causal::report
