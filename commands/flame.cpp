#include "commands/flame.h"

#include <array>
#include <filesystem>

#include "commands/write_output.h"

namespace causal {
namespace {

std::string flame_title(const Profile& profile, View view, const std::string& path) {
  constexpr std::array<const char*, 4> kSubjects = {"CPU time", "Wall-clock time", "Off-CPU time", "Allocations"};
  const std::string subject = profile.origin == Origin::kImport ? "Flame graph" : kSubjects.at(static_cast<int>(view));
  const std::string name = std::filesystem::path(profile.command.empty() ? path : profile.command.front()).filename();
  return name.empty() || name == "-" ? subject : subject + " of " + name;
}

}  // namespace

void draw_flame_graph(const FlameCommandOptions& options, std::ostream& out, const WarningHandler& warn) {
  const View view = parse_view(options.view);
  check_markup_output(options.output);
  const Profile profile = load_input(options.input);
  warn_about(profile, view, warn);
  FlameOptions drawing = options.drawing;
  if (drawing.title.empty()) drawing.title = flame_title(profile, view, options.input.paths.front());
  write_output(options.output, options.input.paths, out,
               [&](std::ostream& to) { to << flame_document(fold_stacks(profile, view), drawing); });
}

}  // namespace causal
