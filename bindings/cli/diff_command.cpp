#include <unistd.h>

#include "bindings/cli/flame_options.h"
#include "commands/diff.h"

namespace causal::cli {

int diff_main(const Arguments& arguments) {
  DiffOptions settings;
  po::options_description options("Options");
  // clang-format off
  options.add_options()
      ("format", po::value(&settings.format)->value_name("FORMAT"), "table, folded, or svg (the default for an output named so)")
      ("output,o", po::value(&settings.output)->value_name("FILE"), "instead of standard output")
      ("view", po::value(&settings.view)->value_name("VIEW"), "cpu (the default), wall, offcpu or alloc")
      ("normalize", po::bool_switch(&settings.normalize), "scale the earlier total to the later")
      ("point", po::value(&settings.point)->value_name("NAME"), "the progress point whose unit of work is compared")
      ("all", po::bool_switch(&settings.all), "list every function, those within noise too")
      ("split", po::value(&settings.split)->value_name("TIME"), "compare what came before and after this moment, such as 14:30 or 50%")
      ("before-since", po::value(&settings.before.since)->value_name("TIME"), "--since, for the earlier side")
      ("before-until", po::value(&settings.before.until)->value_name("TIME"), "--until, for the earlier side")
      ("before-label", po::value(&settings.before.labels)->value_name("KEY=VALUE"), "--label, for the earlier side")
      ("after-since", po::value(&settings.after.since)->value_name("TIME"), "--since, for the later side")
      ("after-until", po::value(&settings.after.until)->value_name("TIME"), "--until, for the later side")
      ("after-label", po::value(&settings.after.labels)->value_name("KEY=VALUE"), "--label, for the later side");
  // clang-format on
  add_flame_options(options, settings.drawing, settings.input);
  add_input_options(options, settings.input);
  const auto paths = parse({"causal diff [options] BEFORE AFTER\n"
                            "       causal diff --split TIME FOLDER\n"
                            "       causal diff --before-label version=1 --after-label version=2 FOLDER\n\n"
                            "Shows what changed: per unit of work, if both sides have a progress point."},
                           options, arguments);
  if (!paths) return 0;
  settings.input.paths = *paths;
  settings.style = TextStyle::of_descriptor(STDOUT_FILENO);
  // The table makes names printable itself, and its colours must get through.
  write_standard_output([&](std::ostream& out) { diff_profiles(settings, out, print_warning); },
                        settings.format != "folded");
  return 0;
}

}  // namespace causal::cli
