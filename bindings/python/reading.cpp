#include <sstream>

#include "bindings/python/definitions.h"
#include "commands/diff.h"
#include "commands/export.h"
#include "commands/flame.h"
#include "commands/report.h"
#include "libcausal/profile/error.h"
#include "libcausal/profile/profile_writer.h"
#include "libcausal/profile/stack_view.h"
#include "report/difference.h"

namespace causal::python {
namespace {

using namespace py::literals;

/// Returns what `command` writes, and its warnings.
template <typename Command>
py::tuple capture(Command command) {
  std::ostringstream out;
  std::vector<std::string> warnings;
  {
    const py::gil_scoped_release released;
    command(out, [&](const std::string& message) { warnings.push_back(message); });
  }
  return py::make_tuple(py::bytes(out.str()), list_of(warnings, to_text));
}

ProfileInput input_of(const py::dict& given) {
  ProfileInput input;
  Keywords(given).take_input(input).finish();
  return input;
}

Profile load_without_gil(const ProfileInput& input) {
  const py::gil_scoped_release released;
  return load_input(input);
}

void convert(const py::dict& given, const std::string& output) {
  ProfileInput input = input_of(given);
  input.keep_times = true;
  const py::gil_scoped_release released;
  Profile profile = load_input(input);
  ProfileWriter writer(output);
  writer.finish(profile);
  if (const auto failure = writer.failure()) throw Error(*failure);
}

py::tuple call_report(const py::dict& given) {
  ReportOptions options;
  Keywords keywords(given);
  keywords.take_input(options.input).take("json", options.json).take("html", options.html);
  keywords.take("source", options.source).take("rows", options.rows).finish();
  return capture([&](std::ostream& out, const WarningHandler& /*warn*/) { report(options, out); });
}

py::tuple call_export(const py::dict& given) {
  ExportOptions options;
  Keywords keywords(given);
  keywords.take_input(options.input).take("format", options.format).take("view", options.view).finish();
  return capture([&](std::ostream& out, const WarningHandler& warn) { export_profile(options, out, warn); });
}

py::tuple call_flame(const py::dict& given) {
  FlameCommandOptions options;
  Keywords keywords(given);
  keywords.take_input(options.input).take_drawing(options.drawing, options.input).take("view", options.view).finish();
  return capture([&](std::ostream& out, const WarningHandler& warn) { draw_flame_graph(options, out, warn); });
}

DiffOptions diff_options_of(const py::dict& given) {
  DiffOptions options;
  Keywords keywords(given);
  keywords.take_input(options.input).take_drawing(options.drawing, options.input).take("view", options.view);
  keywords.take("format", options.format).take("point", options.point).take("split", options.split);
  keywords.take("before_since", options.before.since).take("before_until", options.before.until);
  keywords.take("after_since", options.after.since).take("after_until", options.after.until);
  keywords.take("before_label", options.before.labels).take("after_label", options.after.labels);
  keywords.take("normalize", options.normalize).take("all", options.all).finish();
  return options;
}

py::tuple call_diff(const py::dict& given) {
  const DiffOptions options = diff_options_of(given);
  return capture([&](std::ostream& out, const WarningHandler& warn) { diff_profiles(options, out, warn); });
}

py::dict changed_functions(const py::dict& given) {
  const DiffOptions options = diff_options_of(given);
  const ProfileDifference compared = [&] {
    const py::gil_scoped_release released;
    return compare_profiles(options, [](const std::string& /*warning*/) {});
  }();
  const double units = compared.basis.units;
  const auto change = [&](const FunctionChange& function) {
    return py::dict("function"_a = to_text(function.name), "changed"_a = function.changed(),
                    "before"_a = function.total.before / units, "after"_a = function.total.after / units,
                    "self_before"_a = function.self.before / units, "self_after"_a = function.self.after / units);
  };
  const Difference& difference = compared.difference;
  return py::dict("unit"_a = to_text(difference.unit), "basis"_a = to_text(compared.basis.description),
                  "before"_a = difference.total.before / units, "after"_a = difference.total.after / units,
                  "functions"_a = list_of(compare_functions(difference), change));
}

py::list weighted_stacks(const py::dict& given, const std::string& view) {
  const StackView folded = fold_stacks(load_without_gil(input_of(given)), parse_view(view));
  const py::list names = list_of(folded.names, to_text);
  const py::str unit = to_text(folded.unit);
  return list_of(folded.stacks, [&](const WeightedStack& stack) {
    return py::dict("frames"_a = list_of(stack.names, [&](NameId id) { return py::object(names[id]); }),
                    "weight"_a = stack.weight, "samples"_a = stack.count, "unit"_a = unit);
  });
}

py::list raw_experiments(const py::dict& given) {
  const Profile profile = load_without_gil(input_of(given));
  const auto reading = [&](const Reading& one) {
    return py::dict("point"_a = to_text(profile.points[one.point].name), "visits"_a = one.visits,
                    "virtual_s"_a = to_seconds(one.virtual_time), "in_flight_s"_a = to_seconds(one.in_flight));
  };
  const auto window = [&](const Window& one) {
    return py::dict("start_s"_a = to_seconds(one.start), "real_s"_a = to_seconds(one.real_time),
                    "delay_s"_a = to_seconds(one.delay), "in_target_s"_a = to_seconds(one.in_target),
                    "readings"_a = list_of(one.readings, reading));
  };
  return list_of(profile.pairs, [&](const Pair& pair) {
    return py::dict("target"_a = to_text(profile.targets[pair.target].name), "speedup"_a = pair.speedup,
                    "role"_a = pair.role == Role::kScreen ? "screen" : "confirm", "washout"_a = pair.washout,
                    "grain"_a = pair.grain, "baseline"_a = window(pair.baseline),
                    "experiment"_a = window(pair.experiment));
  });
}

}  // namespace

void define_reading(py::module_& module) {
  module.def("convert", convert).def("report", call_report).def("export", call_export).def("flame", call_flame);
  module.def("diff", call_diff).def("changed_functions", changed_functions);
  module.def("weighted_stacks", weighted_stacks).def("raw_experiments", raw_experiments);
}

}  // namespace causal::python
