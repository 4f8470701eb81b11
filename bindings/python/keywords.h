// From Python's keyword arguments to the commands' options.
#pragma once

#include <pybind11/pybind11.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/load_input.h"
#include "commands/run.h"
#include "report/flame_graph.h"

namespace causal::python {

namespace py = pybind11;

class Keywords {
 public:
  explicit Keywords(const py::dict& given) : rest_(given.attr("copy")()) {}

  /// Leaves `field` as it is if the keyword is absent or None.
  template <typename Field>
  Keywords& take(const char* name, Field& field) {
    const py::object value = rest_.attr("pop")(name, py::none());
    name_ = name;
    if (!value.is_none()) read(value, field);
    return *this;
  }

  Keywords& take_program(ProgramOptions& program);
  Keywords& take_targets(TargetNames& targets);
  Keywords& take_input(ProfileInput& input);
  Keywords& take_drawing(FlameOptions& drawing, ProfileInput& input);
  /// Throws TypeError if a keyword was not taken.
  void finish() const;

 private:
  void read(py::handle value, std::string& field) const;
  void read(py::handle value, std::filesystem::path& field) const;
  void read(py::handle value, Nanoseconds& field) const;
  void read(py::handle value, std::map<std::string, std::string>& field) const;
  [[noreturn]] void refuse(py::handle value) const;

  template <std::integral Field>
  void read(py::handle value, Field& field) const {
    try {
      field = value.cast<Field>();
    } catch (const py::cast_error&) {
      refuse(value);
    }
  }

  template <typename Field>
  void read(py::handle value, std::optional<Field>& field) const {
    read(value, field.emplace());
  }

  /// An option that can be repeated takes one value or several.
  template <typename Field>
  void read(py::handle value, std::vector<Field>& field) const {
    const bool is_text = py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value);
    if (is_text || !py::isinstance<py::iterable>(value)) return read(value, field.emplace_back());
    for (const py::handle item : value) read(item, field.emplace_back());
  }

  py::dict rest_;
  std::string name_;
};

/// Bytes that are not UTF-8 come out escaped.
py::str to_text(std::string_view bytes);

}  // namespace causal::python
