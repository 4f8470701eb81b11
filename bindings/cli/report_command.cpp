#include <unistd.h>

#include <iostream>

#include "bindings/cli/profile_input.h"
#include "commands/report.h"
#include "libcausal/profile/error.h"

namespace causal::cli {

int report_main(const Arguments& arguments) {
  ReportOptions request{.style = TextStyle::of_descriptor(STDOUT_FILENO)};
  auto rows = static_cast<int>(request.rows);
  po::options_description options("Options");
  auto add = options.add_options();
  add("json", po::bool_switch(&request.json), "print the findings for a program to read");
  add("html", po::value<std::string>()->value_name("FILE")->notifier([&](const auto& file) { request.html = file; }),
      "write one page that works offline");
  add("source",
      po::value<std::string>()->value_name("FUNCTION")->notifier([&](const auto& name) { request.source = name; }),
      "list a function with each line's CPU time, wait time and gain");
  add("rows", po::value(&rows)->value_name("N")->default_value(rows), "the rows of each table");
  add_input_options(options, request.input);
  const auto paths = parse({"causal report [options] [PROFILE...]\n\n"
                            "Shows the findings. Several profiles are merged; the default is profile.causal."},
                           options, arguments);
  if (!paths) return 0;
  if (rows < 1) throw Error("--rows must be at least 1.");
  request.rows = rows;
  request.input.paths = paths->empty() ? Arguments{"profile.causal"} : *paths;
  report(request, std::cout);
  if (!std::cout.flush()) throw Error("the report could not be written: standard output is closed, or the disk full.");
  return 0;
}

}  // namespace causal::cli
