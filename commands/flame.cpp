#include "commands/flame.h"

#include <array>
#include <filesystem>

#include "formats/write_output.h"

namespace causal::commands {
namespace {

std::string flame_title(const Profile& profile, View view, const std::string& path) {
  constexpr std::array<const char*, 5> kSubjects = {"CPU time", "Wall-clock time", "Off-CPU time", "Allocations",
                                                    "Critical path"};
  const std::string subject = profile.origin == Origin::kImport ? "Flame graph" : kSubjects.at(static_cast<int>(view));
  const std::string name = std::filesystem::path(profile.command.empty() ? path : profile.command.front()).filename();
  return name.empty() || name == "-" ? subject : subject + " of " + name;
}

}  // namespace

Syntax syntax_of(FlameVerbOptions& options) {
  return {
      "causal flame [options] --output FILE.svg PROFILE...\n\nDraws a flame graph with zoom and search, to open in a "
      "browser.",
      Options{output_option(options.output), view_option(options.view)} + options_of(options.drawing, options.input) +
          options_of(options.input)};
}

void draw_flame_graph(const FlameVerbOptions& options, std::ostream& out, const selection::WarningHandler& warn) {
  const View view = parse_view(options.view);
  formats::check_markup_output(options.output);
  Profile profile = narrowed_to(view, load_input(options.input));
  selection::warn_about(profile, view, warn);
  report::FlameOptions drawing = options.drawing;
  if (drawing.title.empty()) drawing.title = flame_title(profile, view, options.input.sources.front().path);
  write_output(options.output, options.input.sources, out,
               [&](std::ostream& to) { to << flame_document(std::move(profile), view, drawing); });
}

}  // namespace causal::commands
