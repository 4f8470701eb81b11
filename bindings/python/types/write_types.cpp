// Prints causalprof/_types.py: the keywords of each call from the verbs' tables, and the results from report/json.
#include <iostream>

#include "commands/diff.h"
#include "commands/doctor.h"
#include "commands/export.h"
#include "commands/flame.h"
#include "commands/record.h"
#include "commands/report.h"
#include "commands/session.h"
#include "commands/verify.h"
#include "report/json/results.h"

namespace causal::python {
namespace {

using namespace commands;

constexpr const char* kHead = R"("""Generated when the package is built. Gains and speedups are percentages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from ._arguments import Duration, Labels, LaunchOptions, PathLike
)";

void write_keywords(const std::string& name, const char* base, const Options& options) {
  std::cout << "\n\nclass " << name << "Options(" << base << ", total=False):\n";
  for (const Option& option : options) {
    if (!option.is_keyword) continue;
    const std::string& type = option.value.python_type;
    const bool is_plural = option.repeats && option.value.name != kLabel.name;
    std::cout << "    " << option.keyword() << ": " << type << (is_plural ? " | Iterable[" + type + "]" : "")
              << " | None\n    \"\"\"" << option.help << "\"\"\"\n";
  }
}

template <class VerbOptions>
void write_verb(const std::string& name) {
  VerbOptions options;
  write_keywords(
      name, requires { options.program; } ? "LaunchOptions" : "TypedDict", syntax_of(options).options);
}

void write_result(const report::ResultType& type) {
  std::cout << "\n\n@dataclass(frozen=True)\nclass " << type.name << (type.base.empty() ? "" : "(" + type.base + ")")
            << ":\n";
  if (!type.summary.empty()) std::cout << R"(    """)" << type.summary << "\"\"\"\n\n";
  for (const auto& [name, annotation] : type.fields) {
    const bool is_long = annotation.starts_with("tuple") && !annotation.starts_with("tuple[str");
    std::cout << "    " << name << ": " << annotation << (is_long ? " = field(repr=False)\n" : "\n");
  }
}

void write_types() {
  std::string view;
  std::cout << kHead << "\nView = " << view_option(view).value.python_type << '\n';
  write_verb<RunOptions>("Run");
  write_verb<RecordOptions>("Record");
  write_verb<VerifyOptions>("Verify");
  write_verb<DoctorOptions>("Doctor");
  write_verb<ReportOptions>("Report");
  write_verb<FlameVerbOptions>("Flame");
  write_verb<ExportOptions>("Export");
  write_verb<DiffOptions>("Diff");
  RunOptions session;
  write_keywords("Session", "LaunchOptions", start_options(session));
  ExperimentRequest request;
  write_keywords("Experiment", "TypedDict", options_of(request));
  selection::ProfileInput input;
  write_keywords("Filter", "TypedDict", options_of(input));
  for (const report::ResultType& type : report::result_types()) write_result(type);
}

}  // namespace
}  // namespace causal::python

int main() { causal::python::write_types(); }
