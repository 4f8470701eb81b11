#include "commands/report.h"

#include "commands/write_output.h"
#include "libcausal/profile/error.h"
#include "libcausal/symbols/source_file.h"
#include "report/html_report.h"
#include "report/json_report.h"
#include "report/source_listing.h"
#include "report/text_report.h"

namespace causal {
namespace {

/// A moved source tree is often found beside the program.
SourceReader source_reader(const Profile& profile) {
  std::vector<std::filesystem::path> roots;
  if (!profile.modules.empty()) roots.push_back(std::filesystem::path(profile.modules.front().path).parent_path());
  return [roots](const std::string& file) { return read_source(file, roots); };
}

}  // namespace

void report(const ReportOptions& options, std::ostream& out) {
  if (options.html == "") throw Error("--html needs the name of a file, such as report.html.");
  if ((options.json && options.source) || (options.html == "-" && (options.json || options.source))) {
    throw Error("only one of --json, --source and `--html -` can have standard output: choose one.");
  }
  if (options.html) check_markup_output(*options.html);
  const Profile profile = load_input(options.input);
  if (options.html) {
    write_output(*options.html, options.input.paths, out,
                 [&](std::ostream& page) { write_html_report(page, profile, source_reader(profile)); });
  }
  if (options.json) {
    out << json_report(profile) << '\n';
  } else if (options.source) {
    write_source_listing(out, profile, *options.source, source_reader(profile), options.style);
  } else if (!options.html) {
    write_report(out, profile, options.style, options.rows);
  }
}

}  // namespace causal
