#include <sstream>

#include "bindings/python/definitions.h"
#include "commands/diff.h"
#include "commands/export.h"
#include "commands/flame.h"
#include "commands/report.h"
#include "libcausal/profile/profile_encoder.h"
#include "report/json/results.h"

namespace causal::python {
namespace {

using namespace commands;

template <class VerbOptions>
VerbOptions reading(const py::list& sources, const py::dict& given) {
  VerbOptions options{.input = {.sources = sources_of(sources)}};
  take_keywords(given, syntax_of(options).options);
  return options;
}

/// Returns what the verb writes, and its warnings.
template <class VerbOptions, void (*kVerb)(const VerbOptions&, std::ostream&, const selection::WarningHandler&)>
py::tuple capture(const py::list& sources, const py::dict& given) {
  const auto options = reading<VerbOptions>(sources, given);
  std::ostringstream out;
  std::vector<std::string> warnings;
  without_gil([&] { kVerb(options, out, [&](const std::string& message) { warnings.push_back(message); }); });
  py::list messages;
  for (const std::string& warning : warnings) messages.append(to_text(warning));
  return py::make_tuple(py::bytes(out.str()), messages);
}

void report_quietly(const ReportOptions& options, std::ostream& out, const selection::WarningHandler& /*warn*/) {
  commands::report(options, out);
}

Profile load(const py::list& sources, const py::dict& given) {
  selection::ProfileInput input{.sources = sources_of(sources), .keep_times = true};
  take_keywords(given, options_of(input));
  return without_gil([&] { return load_input(input); });
}

py::bytes merge_sources(const py::list& sources, const py::dict& given) {
  Profile profile = load(sources, given);
  // The next reader would find the path again that the filters have taken away.
  if (profile.critical.empty()) profile.wakes.clear();
  return without_gil([&] { return encode_profile(profile); });
}

std::string changes(const py::list& sources, const py::dict& given) {
  const auto options = reading<DiffOptions>(sources, given);
  const auto compared = without_gil([&] { return compare_profiles(options, [](const std::string& /*warning*/) {}); });
  return report::to_json(report::describe_difference, compared.difference, compared.basis);
}

std::string weighted_stacks(const py::list& sources, const py::dict& given, const std::string& view) {
  const View asked = parse_view(view);
  return report::to_json(report::describe_stacks, fold_stacks(narrowed_to(asked, load(sources, given)), asked));
}

std::string pairs(const py::list& sources) { return report::to_json(report::describe_pairs, load(sources, {})); }

}  // namespace

void define_reading(py::module_& module) {
  module.def("report", capture<ReportOptions, report_quietly>).def("export", capture<ExportOptions, export_profile>);
  module.def("flame", capture<FlameVerbOptions, draw_flame_graph>).def("diff", capture<DiffOptions, diff_profiles>);
  module.def("merge", merge_sources)
      .def("changes", changes)
      .def("weighted_stacks", weighted_stacks)
      .def("pairs", pairs);
}

}  // namespace causal::python
