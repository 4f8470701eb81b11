#pragma once

#include "commands/options/common.h"

namespace causal::commands {

struct ExportOptions {
  selection::ProfileInput input;
  std::string format;
  std::string view;    ///< Empty for the format's usual one.
  std::string output;  ///< Empty for `out`.
};

Syntax syntax_of(ExportOptions& options);

void export_profile(const ExportOptions& options, std::ostream& out, const selection::WarningHandler& warn);

}  // namespace causal::commands
