#include <unistd.h>

#include "bindings/cli/profile_input.h"
#include "commands/export.h"
#include "libcausal/profile/error.h"

namespace causal::cli {

int export_main(const Arguments& arguments) {
  ExportOptions settings;
  po::options_description options("Options");
  // clang-format off
  options.add_options()
      ("format", po::value(&settings.format)->value_name("FORMAT")->required(), "folded, pprof, coz, csv or trace")
      ("view", po::value(&settings.view)->value_name("VIEW"), "cpu (the default), wall, offcpu or alloc")
      ("output,o", po::value(&settings.output)->value_name("FILE"), "instead of standard output");
  // clang-format on
  add_input_options(options, settings.input);
  const auto paths =
      parse({"causal export --format FORMAT [options] PROFILE...\n\nWrites a profile in another tool's format."},
            options, arguments);
  if (!paths) return 0;
  settings.input.paths = *paths;
  if (settings.format == "pprof" && settings.output.empty() && isatty(STDOUT_FILENO) != 0) {
    throw Error("pprof is binary, and standard output is a terminal.\n  Add --output profile.pb.gz");
  }
  write_standard_output([&](std::ostream& out) { export_profile(settings, out, print_warning); });
  return 0;
}

}  // namespace causal::cli
