#pragma once

#include <optional>
#include <ostream>
#include <string>

#include "commands/load_input.h"
#include "report/text_layout.h"

namespace causal {

struct ReportOptions {
  ProfileInput input;
  bool json = false;
  std::optional<std::string> html;    ///< A file for the page, in place of the text; `-` for `out`.
  std::optional<std::string> source;  ///< A function to list in place of the report.
  std::size_t rows = 15;
  TextStyle style;
};

void report(const ReportOptions& options, std::ostream& out);

}  // namespace causal
