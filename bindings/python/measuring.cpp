#include <sstream>

#include "bindings/python/watch.h"
#include "commands/doctor.h"
#include "commands/record.h"
#include "commands/session.h"
#include "commands/stacks.h"
#include "commands/verify.h"
#include "report/json/results.h"
#include "report/text/diagnosis_text.h"
#include "report/text/verification_text.h"

namespace causal::python {
namespace {

using namespace commands;

template <class VerbOptions>
VerbOptions launching(const py::dict& given) {
  VerbOptions options;
  take_keywords(given, syntax_of(options).options, options.program.launch);
  return options;
}

py::tuple path_and_status(const StoredProfile& stored) { return py::make_tuple(py::bytes(stored.path), stored.status); }

py::tuple call_run(const py::dict& given, const py::object& monitor) {
  const auto options = launching<RunOptions>(given);
  return path_and_status(Watch(monitor).follow([&](const RunControl& control) { return run(options, control); }));
}

py::tuple call_record(const py::dict& given, const py::object& monitor) {
  const auto options = launching<RecordOptions>(given);
  return path_and_status(Watch(monitor).follow([&](const RunControl& control) { return record(options, control); }));
}

py::tuple call_verify(const py::bytes& old_command, const py::bytes& new_command, const py::list& profiles,
                      const py::dict& given, const py::object& monitor) {
  auto options = launching<VerifyOptions>(given);
  options.old_command = old_command;
  options.new_command = new_command;
  if (!profiles.empty()) options.profile = sources_of(profiles).front();
  const auto result = Watch(monitor).follow([&](const RunControl& control) { return verify(options, control); });
  std::ostringstream text;
  write_verification(text, result);
  return py::make_tuple(report::to_json(report::describe_verification, result), to_text(text.str()));
}

py::tuple call_doctor(const py::dict& given, const py::object& monitor) {
  const auto options = launching<DoctorOptions>(given);
  const auto result = Watch(monitor).follow([&](const RunControl& control) { return doctor(options, control); });
  std::ostringstream text;
  write_diagnosis(text, result);
  return py::make_tuple(report::to_json(report::describe_diagnosis, result), to_text(text.str()));
}

py::str call_stacks(int pid) {
  std::ostringstream text;
  without_gil([&] { write_stacks(pid, text); });
  return to_text(text.str());
}

std::unique_ptr<Session> open_session(const py::dict& given) {
  RunOptions options;
  take_keywords(given, start_options(options), options.program.launch);
  return without_gil([&] { return std::make_unique<Session>(options); });
}

std::string make_experiment(Session& session, const py::dict& given, const py::object& monitor) {
  ExperimentRequest request;
  take_keywords(given, options_of(request));
  return report::to_json(report::describe_measurement, Watch(monitor).follow([&](const RunControl& control) {
    return session.experiment(request, control);
  }));
}

py::tuple close_session(Session& session) {
  return path_and_status(*without_gil([&] { return &session.close(); }));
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
