#include "bindings/python/keywords.h"

#include "libcausal/base/text.h"

namespace causal::python {
namespace {

using namespace commands;

std::optional<std::string> bytes_of(py::handle text) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(text.ptr(), static_cast<void*>(&bytes)) != 0)
    return py::reinterpret_steal<py::bytes>(bytes);
  PyErr_Clear();
  return std::nullopt;
}

/// As it would be typed.
std::optional<std::string> text_of(py::handle value, const Value& wanted) {
  if (wanted.python_type == "int")
    return PyIndex_Check(value.ptr()) == 0 ? std::nullopt : bytes_of(py::str(value.attr("__index__")()));
  if (py::hasattr(value, "total_seconds")) return text_of(value.attr("total_seconds")(), wanted);
  const bool is_number = PyNumber_Check(value.ptr()) != 0 && !py::isinstance<py::bool_>(value);
  return is_number ? bytes_of(py::str(value)) : bytes_of(value);
}

void take_one(const Option& option, py::handle value) {
  const bool is_flag = option.value.name.empty();
  const std::optional<std::string> text = is_flag ? std::optional<std::string>("") : text_of(value, option.value);
  if (!text || (is_flag && PyNumber_Check(value.ptr()) == 0))
    throw py::type_error(option.keyword() + " cannot be " + std::string(py::repr(value)));
  if (!is_flag || value.cast<bool>()) option.take(*text, option.keyword());
}

}  // namespace

void take_keywords(const py::dict& given, const Options& options) {
  for (const auto& [key, value] : given) {
    const auto option = std::ranges::find_if(options, [name = key.cast<std::string>()](const Option& one) {
      return name == "--" + one.name || (one.is_keyword && name == one.keyword());
    });
    if (option == options.end()) throw py::type_error("unexpected keyword argument " + std::string(py::repr(key)));
    const bool is_text = py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value);
    if (option->value.name == kLabel.name && py::hasattr(value, "keys")) {
      for (const py::handle name : value) take_one(*option, py::str("{}={}").format(name, value[name]));
    } else if (option->repeats && !is_text && py::isinstance<py::iterable>(value)) {
      for (const py::handle item : value) take_one(*option, item);
    } else if (!value.is_none()) {
      take_one(*option, value);
    }
  }
}

void take_keywords(const py::dict& given, const Options& options, process::LaunchOptions& launch) {
  std::vector<std::string> variables;
  const Options own{
      {"argv", kName, launch.command, ""},
      {"env", kName, variables, ""},
      {"cwd", kFile, launch.directory, ""},
      {"runtime", kFile, launch.runtime, ""},
  };
  take_keywords(given, options + own);
  auto& environment = launch.environment.emplace();
  for (std::string_view variable : variables) {
    const std::string name(take_field(variable, '='));
    environment[name] = variable;
  }
}

std::vector<formats::ProfileSource> sources_of(const py::list& items) {
  std::vector<formats::ProfileSource> sources;
  for (const py::handle item : items) {
    if (py::isinstance<py::bytes>(item)) {
      sources.push_back({.bytes = item.cast<std::string>()});
    } else {
      take_one({"source", kFile, sources.emplace_back().path, ""}, item);
    }
  }
  return sources;
}

py::str to_text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "backslashreplace");
}

}  // namespace causal::python
