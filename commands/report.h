#pragma once

#include "commands/options/common.h"
#include "report/text/text_layout.h"

namespace causal::commands {

struct ReportOptions {
  selection::ProfileInput input;
  bool json = false;
  std::optional<std::string> html;    ///< A file for the page, in place of the text; `-` for `out`.
  std::optional<std::string> source;  ///< A function to list in place of the report.
  int rows = 15;
  report::TextStyle style;
};

Syntax syntax_of(ReportOptions& options);

void report(const ReportOptions& options, std::ostream& out);

}  // namespace causal::commands
