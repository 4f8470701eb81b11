#include <random>
#include <sstream>

#include "bindings/python/definitions.h"
#include "bindings/python/watch.h"
#include "commands/doctor.h"
#include "commands/record.h"
#include "commands/session.h"
#include "commands/stacks.h"
#include "commands/verify.h"
#include "libcausal/profile/error.h"

namespace causal::python {
namespace {

using namespace py::literals;

Keywords& take_session_options(Keywords& keywords, RunOptions& options) {
  std::string clock = "real";
  keywords.take_program(options.program).take("output", options.output).take("clock", clock);
  if (clock != "real" && clock != "virtual") throw Error("clock is 'real' or 'virtual', not '" + clock + "'.");
  options.program.virtual_clock = clock == "virtual";
  return keywords.take("warmup", options.warmup).take("seed", options.seed);
}

py::tuple call_run(const py::dict& given, const py::object& monitor) {
  RunOptions options;
  Keywords keywords(given);
  take_session_options(keywords, options).take_targets(options.targets).take("speedup", options.speedups);
  keywords.take("repeat", options.repeat).take("duration", options.duration);
  keywords.take("until_settled", options.until_settled).finish();
  const RunResult result = Watch(monitor).without_gil([&](const RunControl& control) { return run(options, control); });
  return py::make_tuple(py::bytes(result.path), result.status);
}

py::tuple call_record(const py::dict& given, const py::object& monitor) {
  RecordOptions options;
  std::vector<std::string> labels;
  bool alloc = false;
  Keywords keywords(given);
  keywords.take_program(options.program).take("output", options.output).take("pid", options.pid);
  keywords.take("rate", options.rate).take("warmup", options.warmup).take("duration", options.duration);
  keywords.take("rotate", options.rotate)
      .take("keep", options.keep)
      .take("label", labels)
      .take("alloc", alloc)
      .finish();
  options.labels = parse_labels(labels);
  if (alloc) options.program.bytes_per_allocation_sample = kDefaultBytesPerAllocationSample;
  const auto result = Watch(monitor).without_gil([&](const RunControl& control) { return record(options, control); });
  return py::make_tuple(py::bytes(result.path.string()), result.status);
}

py::tuple call_verify(const py::dict& given, const py::object& monitor) {
  VerifyOptions options{.seed = std::random_device()()};
  std::optional<std::string> line;
  std::optional<std::string> function;
  Keywords keywords(given);
  keywords.take("old", options.old_command).take("new", options.new_command).take_program(options.program);
  keywords.take("runs", options.runs).take("duration", options.duration).take("point", options.point);
  keywords.take("seed", options.seed).take("profile", options.profile).take("new_target", options.new_target);
  keywords.take("line", line).take("function", function).finish();
  if (line && function) throw Error("a prediction is for one target: give line or function, not both.");
  if (line) options.target = Target{.kind = TargetKind::kLine, .name = *line};
  if (function) options.target = Target{.kind = TargetKind::kFunction, .name = *function};
  const auto result = Watch(monitor).without_gil([&](const RunControl& control) { return verify(options, control); });
  std::ostringstream text;
  write_verification(text, result);
  return py::make_tuple(to_text(verification_json(result)), to_text(text.str()));
}

py::dict call_doctor(const py::dict& given, const py::object& monitor) {
  DoctorOptions options;
  Keywords(given).take_program(options.program).take("trial", options.trial).finish();
  const auto result = Watch(monitor).without_gil([&](const RunControl& control) { return doctor(options, control); });
  std::ostringstream text;
  write_diagnosis(text, result);
  const auto rate = [](const PointRate& point) {
    return py::dict("name"_a = to_text(point.name), "visits"_a = point.visits, "rate_per_s"_a = point.per_second);
  };
  return py::dict("blocked"_a = result.is_blocked(), "points"_a = list_of(result.points, rate),
                  "suggestions"_a = list_of(result.suggestions, rate), "text"_a = to_text(text.str()));
}

py::str call_stacks(int pid) {
  std::ostringstream text;
  {
    const py::gil_scoped_release released;
    write_stacks(pid, text);
  }
  return to_text(text.str());
}

std::unique_ptr<Session> open_session(const py::dict& given) {
  RunOptions options;
  Keywords keywords(given);
  take_session_options(keywords, options).finish();
  const py::gil_scoped_release released;
  return std::make_unique<Session>(options);
}

py::dict make_experiment(Session& session, const py::dict& given, const py::object& monitor) {
  ExperimentRequest request;
  Keywords keywords(given);
  keywords.take_targets(request.targets).take("speedup", request.speedup).take("point", request.point);
  keywords.take("duration", request.duration).finish();
  const ExperimentResult result =
      Watch(monitor).without_gil([&](const RunControl& control) { return session.experiment(request, control); });
  const Estimate& estimate = result.estimate;
  py::dict fields("target"_a = to_text(result.target), "point"_a = to_text(result.point), "speedup"_a = result.speedup,
                  "gain"_a = estimate.gain, "pairs"_a = estimate.pairs,
                  "warnings"_a = list_of(result.warnings, to_text));
  if (const std::optional<SelfCheck>& check = result.check)
    fields["check"] = py::dict("passed"_a = check->passed, "error"_a = check->error, "escaped"_a = check->escaped);
  if (estimate.interval) {
    fields["low"] = estimate.interval->low;
    fields["high"] = estimate.interval->high;
    fields["p_value"] = estimate.p_value;
  }
  return fields;
}

py::tuple close_session(Session& session) {
  const RunResult* result = nullptr;
  {
    const py::gil_scoped_release released;
    result = &session.close();
  }
  return py::make_tuple(py::bytes(result->path), result->status);
}

}  // namespace

void define_measuring(py::module_& module) {
  module.def("run", call_run).def("record", call_record).def("verify", call_verify);
  module.def("doctor", call_doctor).def("stacks", call_stacks);
  py::class_<Session>(module, "Session")
      .def(py::init(&open_session))
      .def("experiment", make_experiment)
      .def("close", close_session)
      .def("pid", &Session::pid);
}

}  // namespace causal::python
