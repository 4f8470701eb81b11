#pragma once

#include <ostream>

#include "commands/load_input.h"

namespace causal {

struct ExportOptions {
  ProfileInput input;
  std::string format;  ///< `folded`, `pprof`, `coz`, `csv` or `trace`.
  std::string view;    ///< Empty for the format's usual one.
  std::string output;  ///< Empty for `out`.
};

void export_profile(const ExportOptions& options, std::ostream& out, const WarningHandler& warn);

}  // namespace causal
