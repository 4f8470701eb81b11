#include "commands/report.h"

#include "formats/write_output.h"
#include "libcausal/base/error.h"
#include "libcausal/symbols/source_file.h"
#include "report/html/html_report.h"
#include "report/json/results.h"
#include "report/text/source_listing.h"
#include "report/text/text_report.h"

namespace causal::commands {
namespace {

/// A moved source tree is often found beside the program.
report::SourceReader source_reader(const Profile& profile) {
  std::vector<std::filesystem::path> roots;
  if (!profile.modules.empty()) roots.push_back(std::filesystem::path(profile.modules.front().path).parent_path());
  return [roots](const std::string& file) { return symbols::read_source(file, roots); };
}

}  // namespace

Syntax syntax_of(ReportOptions& options) {
  const Options own{
      Option("json", kFlag, options.json, "print the findings for a program to read").no_keyword(),
      Option("html", kFile, options.html, "write one page that works offline").no_keyword(),
      {"source", {"FUNCTION"}, options.source, "list a function with each line's CPU time, wait time and gain"},
      {"rows", kCount, options.rows, "the rows of each table (15)"},
  };
  return {
      "causal report [options] [PROFILE...]\n\nShows the findings. Several profiles are merged; the default is "
      "profile.causal.",
      own + options_of(options.input)};
}

void report(const ReportOptions& options, std::ostream& out) {
  if (options.rows < 1) throw Error("--rows must be at least 1.");
  if (options.html == "") throw Error("--html needs the name of a file, such as report.html.");
  if ((options.json && options.source) || (options.html == "-" && (options.json || options.source))) {
    throw Error("only one of --json, --source and `--html -` can have standard output: choose one.");
  }
  if (options.html) formats::check_markup_output(*options.html);
  selection::ProfileInput input = options.input;
  input.keep_times |= options.html.has_value();
  const Profile profile = load_input(input);
  if (options.html) {
    write_output(*options.html, options.input.sources, out,
                 [&](std::ostream& page) { report::write_html_report(page, profile, source_reader(profile)); });
  }
  if (options.json) {
    out << report::to_json(report::describe_findings, profile, experiments::analyse(profile),
                           report::summarize_time(profile))
        << '\n';
  } else if (options.source) {
    write_source_listing(out, profile, *options.source, source_reader(profile), options.style);
  } else if (!options.html) {
    write_report(out, profile, options.style, options.rows);
  }
}

}  // namespace causal::commands
