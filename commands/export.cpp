#include "commands/export.h"

#include <set>

#include "commands/curves_csv.h"
#include "commands/write_output.h"
#include "formats/coz.h"
#include "formats/csv.h"
#include "formats/folded.h"
#include "formats/pprof.h"
#include "formats/trace.h"
#include "libcausal/profile/error.h"

namespace causal {

void export_profile(const ExportOptions& options, std::ostream& out, const WarningHandler& warn) {
  const std::string& format = options.format;
  if (!std::set<std::string>{"folded", "pprof", "coz", "csv", "trace"}.contains(format)) {
    throw Error("there is no format named '" + format + "'.\n  Choose folded, pprof, coz, csv or trace.");
  }
  const View asked = parse_view(options.view.empty() ? "cpu" : options.view);
  ProfileInput input = options.input;
  input.keep_times = format == "trace";
  const Profile profile = load_input(input);
  const View view =
      format == "trace" && options.view.empty() && profile.origin != Origin::kImport ? View::kWall : asked;

  const bool of_experiments = format == "coz" || (format == "csv" && options.view.empty() && !profile.pairs.empty());
  if (of_experiments) {
    for (const Warning& warning : profile.warnings) warn(warning.message);
    if (profile.pairs.empty())
      warn("this profile has no experiments for Coz's viewer to plot; `causal run` makes them.");
  } else {
    warn_about(profile, view, warn);
  }
  write_output(options.output, options.input.paths, out, [&](std::ostream& to) {
    if (format == "folded") write_folded(profile, view, to);
    if (format == "pprof") write_pprof(profile, view, to);
    if (format == "coz") write_coz(profile, to);
    if (format == "csv") of_experiments ? write_curves_csv(analyse(profile), to) : write_stacks_csv(profile, view, to);
    if (format == "trace") write_trace(profile, view, to);
  });
}

}  // namespace causal
