#include <unistd.h>

#include "bindings/cli/flame_options.h"
#include "commands/flame.h"
#include "libcausal/profile/error.h"

namespace causal::cli {

int flame_main(const Arguments& arguments) {
  FlameCommandOptions settings;
  po::options_description options("Options");
  // clang-format off
  options.add_options()
      ("output,o", po::value(&settings.output)->value_name("FILE.svg"), "instead of standard output")
      ("view", po::value(&settings.view)->value_name("VIEW"), "cpu (the default), wall, offcpu or alloc");
  // clang-format on
  add_flame_options(options, settings.drawing, settings.input);
  add_input_options(options, settings.input);
  const auto paths = parse({"causal flame [options] --output FILE.svg PROFILE...\n\nDraws a flame graph with zoom and "
                            "search, to open in a browser."},
                           options, arguments);
  if (!paths) return 0;
  settings.input.paths = *paths;
  if (settings.output.empty() && isatty(STDOUT_FILENO) != 0)
    throw Error("a flame graph is a file for a browser.\n  Add --output flame.svg");
  write_standard_output([&](std::ostream& out) { draw_flame_graph(settings, out, print_warning); });
  return 0;
}

}  // namespace causal::cli
