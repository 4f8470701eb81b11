#include "commands/export.h"

#include <array>

#include "formats/coz.h"
#include "formats/csv.h"
#include "formats/firefox.h"
#include "formats/folded.h"
#include "formats/kernel_marks.h"
#include "formats/pprof.h"
#include "formats/pyroscope.h"
#include "formats/trace.h"
#include "formats/write_output.h"
#include "libcausal/base/error.h"
#include "report/csv/curves_csv.h"

namespace causal::commands {
namespace {

struct Format {
  const char* name;
  void (*write)(const Profile& profile, View view, std::ostream& out);
  bool is_time_line = false;
};

constexpr std::array kFormats{
    Format{"folded", formats::write_folded},
    Format{"pprof", formats::write_pprof},
    Format{"pyroscope", formats::write_pprof},
    Format{"coz", [](const Profile& profile, View, std::ostream& out) { formats::write_coz(profile, out); }},
    Format{"csv", formats::write_stacks_csv},
    Format{"trace", formats::write_trace, true},
    Format{"firefox", formats::write_firefox, true},
};

}  // namespace

Syntax syntax_of(ExportOptions& options) {
  std::vector<std::string> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &Format::name);
  const Options own{
      Option("format", one_of(names), options.format, "the other tool's").no_keyword(),
      view_option(options.view),
      output_option(options.output),
  };
  return {"causal export --format FORMAT [options] PROFILE...\n\nWrites a profile in another tool's format.",
          own + options_of(options.input)};
}

void export_profile(const ExportOptions& options, std::ostream& out, const selection::WarningHandler& warn) {
  const std::string& format = options.format;
  const auto* const writer = std::ranges::find(kFormats, format, &Format::name);
  if (writer == kFormats.end()) throw Error("export needs --format.\n  Add --help to see the choices.");
  const View asked = parse_view(options.view.empty() ? "cpu" : options.view);
  selection::ProfileInput input = options.input;
  input.keep_times = writer->is_time_line;
  Profile profile = narrowed_to(asked, load_input(input));
  const View view =
      writer->is_time_line && options.view.empty() && profile.origin != Origin::kImport ? View::kWall : asked;

  const bool of_experiments = format == "coz" || (format == "csv" && options.view.empty() && !profile.pairs.empty());
  if (of_experiments) {
    for (const Warning& warning : profile.warnings) warn(warning.message);
    if (profile.pairs.empty())
      warn("this profile has no experiments for Coz's viewer to plot; `causal run` makes them.");
  } else {
    selection::warn_about(profile, view, warn);
  }
  formats::mark_kernel_frames(profile);
  if (format == "pyroscope") {
    const std::size_t told = profile.warnings.size();
    profile = formats::fit_for_pyroscope(std::move(profile), view);
    if (profile.warnings.size() > told) warn(profile.warnings.back().message);
  }
  write_output(options.output, options.input.sources, out, [&](std::ostream& to) {
    of_experiments&& format == "csv" ? report::write_curves_csv(experiments::analyse(profile), to)
                                     : writer->write(profile, view, to);
  });
}

}  // namespace causal::commands
