#include "bindings/python/keywords.h"

#include "commands/option_values.h"

namespace causal::python {

void Keywords::refuse(py::handle value) const {
  throw py::type_error(name_ + " cannot be " + std::string(py::repr(value)));
}

void Keywords::read(py::handle value, std::string& field) const {
  const bool is_number = PyNumber_Check(value.ptr()) != 0 && !py::isinstance<py::bool_>(value);
  const py::object text = is_number ? py::str(value) : py::reinterpret_borrow<py::object>(value);
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(text.ptr(), static_cast<void*>(&bytes)) == 0) {
    PyErr_Clear();
    refuse(value);
  }
  field = py::reinterpret_steal<py::bytes>(bytes);
}

void Keywords::read(py::handle value, std::filesystem::path& field) const {
  std::string text;
  read(value, text);
  field = text;
}

void Keywords::read(py::handle value, Nanoseconds& field) const {
  std::string text;
  read(py::hasattr(value, "total_seconds") ? value.attr("total_seconds")() : py::reinterpret_borrow<py::object>(value),
       text);
  field = parse_duration(text, name_);
}

void Keywords::read(py::handle value, std::map<std::string, std::string>& field) const {
  if (!py::hasattr(value, "keys")) refuse(value);
  for (const py::handle key : value) {
    std::string name;
    read(key, name);
    read(py::object(value[key]), field[name]);
  }
}

Keywords& Keywords::take_program(ProgramOptions& program) {
  LaunchOptions& launch = program.launch;
  take("argv", launch.command).take("env", launch.environment).take("cwd", launch.directory);
  take("input", launch.input).take("quiet", launch.quiet).take("runtime", launch.runtime);
  take("progress", program.progress).take("prepare", program.prepare).take("no_perf", program.no_perf);
  return take("include", program.include).take("exclude", program.exclude);
}

Keywords& Keywords::take_targets(TargetNames& targets) {
  take("line", targets.lines).take("function", targets.functions);
  return take("waits", targets.waits).take("thread", targets.threads);
}

Keywords& Keywords::take_input(ProfileInput& input) {
  take("paths", input.paths).take("event", input.event).take("label", input.labels);
  take("focus", input.stacks.focus).take("ignore", input.stacks.ignore).take("thread", input.stacks.threads);
  return take("since", input.since).take("until", input.until).take("slower_than", input.slower_than);
}

Keywords& Keywords::take_drawing(FlameOptions& drawing, ProfileInput& input) {
  take("reverse", drawing.reverse).take("icicle", drawing.icicle).take("title", drawing.title);
  return take("merge_threads", input.merge_threads);
}

void Keywords::finish() const {
  if (!rest_.empty())
    throw py::type_error("unexpected keyword argument " + std::string(py::repr(rest_.begin()->first)));
}

py::str to_text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "backslashreplace");
}

}  // namespace causal::python
