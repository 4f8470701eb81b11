// From Python's keyword arguments to the verbs' options.
#pragma once

#include <pybind11/pybind11.h>

#include "commands/options/common.h"

namespace causal::python {

namespace py = pybind11;

/// Stores each keyword's value; None leaves the default. The package itself can give any option, by its spelling on
/// the command line. Throws TypeError for an unknown keyword, or a value of the wrong type.
void take_keywords(const py::dict& given, const commands::Options& options);
/// The same, with the keywords that say how a program is started.
void take_keywords(const py::dict& given, const commands::Options& options, process::LaunchOptions& launch);

/// Each item is a path, or the bytes of a profile.
std::vector<formats::ProfileSource> sources_of(const py::list& items);

/// Bytes that are not UTF-8 come out escaped.
py::str to_text(std::string_view bytes);

}  // namespace causal::python
