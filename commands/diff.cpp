#include "commands/diff.h"

#include <algorithm>
#include <map>

#include "formats/folded.h"
#include "formats/kernel_marks.h"
#include "formats/write_output.h"
#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "report/text/difference_table.h"

namespace causal::commands {
namespace {

enum class DiffFormat { kTable, kFolded, kSvg };

DiffFormat choose_diff_format(const DiffOptions& options) {
  if (options.format == "svg" || (options.format.empty() && options.output.ends_with(".svg"))) return DiffFormat::kSvg;
  return options.format == "folded" ? DiffFormat::kFolded : DiffFormat::kTable;
}

bool selects(const DiffSide& side) { return !side.since.empty() || !side.until.empty() || !side.labels.empty(); }

bool compares_parts(const DiffOptions& options) {
  return selects(options.before) || selects(options.after) || !options.split.empty();
}

selection::ProfileInput side_input(selection::ProfileInput input, const formats::ProfileSource& source,
                                   const DiffSide& side) {
  input.sources = {source};
  if (!side.since.empty()) input.since = side.since;
  if (!side.until.empty()) input.until = side.until;
  input.labels.insert(input.labels.end(), side.labels.begin(), side.labels.end());
  return input;
}

std::pair<Profile, Profile> load_sides(DiffOptions options) {
  const std::vector<formats::ProfileSource>& sources = options.input.sources;
  if (sources.size() != 2 && !(sources.size() == 1 && compares_parts(options))) {
    throw Error(
        "diff needs two things to compare.\n  Name BEFORE and AFTER, or one recording with --split TIME, or with "
        "--before-label and --after-label.");
  }
  if (sources.front().path == "-" && sources.back().path == "-")
    throw Error("standard input can be only one side of a difference.");
  if (!options.split.empty()) options.before.until = options.after.since = options.split;
  return {load_input(side_input(options.input, sources.front(), options.before)),
          load_input(side_input(options.input, sources.back(), options.after))};
}

/// A side that was recorded without `--alloc` would read as a change of 100%.
void check_both_have_allocations(const Profile& before, const Profile& after) {
  const auto lacks_them = [](const Profile& profile) {
    return profile.origin != Origin::kImport && profile.narrowing == Narrowing::kNone &&
           std::ranges::find(profile.samples, Activity::kAllocation, &Sample::activity) == profile.samples.end();
  };
  const bool before_lacks_them = lacks_them(before);
  if (before_lacks_them == lacks_them(after)) return;
  throw Error(std::string(before_lacks_them ? "the earlier" : "the later") +
              " profile has no allocations to compare.\n  Record it with --alloc. If you did, it allocated too little "
              "for one sample.");
}

double visits_of(const Profile& profile, const std::string& point) {
  // A throughput point and a latency point may share a name, and then count the same work.
  std::map<PointId, double> visits;
  for (const Progress& step : profile.progress) {
    if (profile.points[step.point].name == point) visits[step.point] += static_cast<double>(step.visits);
  }
  return visits.empty() ? 0 : visits.begin()->second;
}

std::optional<report::Basis> per_unit_of_work(const Profile& before, const Profile& after, const std::string& wanted) {
  for (const Point& point : after.points) {
    if (!wanted.empty() && point.name != wanted) continue;
    const double earlier = visits_of(before, point.name);
    const double later = visits_of(after, point.name);
    if (earlier > 0 && later > 0) {
      return report::Basis{later / earlier, later,
                           "per visit of '" + point.name + "' (" + figures::fixed(earlier, 0) + " visits, then " +
                               figures::fixed(later, 0) + ")"};
    }
  }
  if (!wanted.empty()) throw Error("the two sides did not both reach a progress point named '" + wanted + "'.");
  return std::nullopt;
}

report::Basis choose_basis(const DiffOptions& options, const Profile& before, const Profile& after,
                           const StackView& earlier, const StackView& later, const selection::WarningHandler& warn) {
  if (earlier.total == 0 || later.total == 0) return {};
  if (options.normalize || earlier.unit != later.unit) {
    if (!options.normalize)
      warn("one side counts " + earlier.unit + " and the other " + later.unit + ", so their shares are compared.");
    return {later.total / earlier.total, 1, "with the earlier total scaled to the later"};
  }
  if (auto basis = per_unit_of_work(before, after, options.point)) return *basis;
  if (before.elapsed.count() == 0 || after.elapsed.count() == 0) return {};
  const double ratio = to_seconds(after.elapsed) / to_seconds(before.elapsed);
  // Parts of a recording last as long as they were cut. A whole run lasts as long as its work took, which is news.
  if (compares_parts(options)) return {ratio, to_seconds(after.elapsed), "per second"};
  constexpr double kUnequal = 1.25;
  if (std::max(ratio, 1 / ratio) > kUnequal) {
    warn("the profiles last " + figures::duration(to_seconds(before.elapsed)) + " and " +
         figures::duration(to_seconds(after.elapsed)) +
         ". Unless they did the same work, add --normalize or record with a progress point.");
  }
  return {};
}

}  // namespace

Syntax syntax_of(DiffOptions& options) {
  Options own{
      Option("format", one_of({"table", "folded", "svg"}), options.format, "svg is the default for an output named so")
          .no_keyword(),
      output_option(options.output),
      view_option(options.view),
      {"normalize", kFlag, options.normalize, "scale the earlier total to the later"},
      {"point", kName, options.point, "the progress point whose unit of work is compared"},
      {"all", kFlag, options.all, "list every function, those within noise too"},
      {"split", kDate, options.split, "compare what came before and after this moment, such as 14:30 or 50%"},
  };
  const auto add_side = [&](const std::string& name, const std::string& which, DiffSide& side) {
    own.emplace_back(name + "-since", kDate, side.since, "--since, for the " + which + " side");
    own.emplace_back(name + "-until", kDate, side.until, "--until, for the " + which + " side");
    own.emplace_back(name + "-label", kLabel, side.labels, "--label, for the " + which + " side");
  };
  add_side("before", "earlier", options.before);
  add_side("after", "later", options.after);
  return {
      "causal diff [options] BEFORE AFTER\n"
      "       causal diff --split TIME FOLDER\n"
      "       causal diff --before-label version=1 --after-label version=2 FOLDER\n\n"
      "Shows what changed: per unit of work, if both sides have a progress point.",
      own + options_of(options.drawing, options.input) + options_of(options.input)};
}

ProfileDifference compare_profiles(const DiffOptions& options, const selection::WarningHandler& warn) {
  const DiffFormat format = choose_diff_format(options);
  const View view = parse_view(options.view);
  std::pair<Profile, Profile> sides = load_sides(options);
  Profile before = narrowed_to(view, std::move(sides.first));
  Profile after = narrowed_to(view, std::move(sides.second));
  if (view == View::kAlloc && !compares_parts(options)) check_both_have_allocations(before, after);
  selection::warn_about(before, view, [&](const std::string& message) { warn("before: " + message); });
  selection::warn_about(after, view, [&](const std::string& message) { warn("after: " + message); });

  // One side may be an export that was read back.
  const bool has_kernel_marks = formats::has_kernel_marks(before) || formats::has_kernel_marks(after);
  const auto fold = [&](Profile& profile) {
    if (format == DiffFormat::kTable) selection::forget_thread_names(profile);
    if (format == DiffFormat::kFolded || has_kernel_marks) formats::mark_kernel_frames(profile);
    StackView stacks = fold_stacks(profile, view);
    return format == DiffFormat::kSvg && options.drawing.reverse ? reversed(std::move(stacks)) : stacks;
  };
  const StackView earlier = fold(before);
  const StackView later = fold(after);
  const report::Basis basis = choose_basis(options, before, after, earlier, later, warn);

  constexpr double kUnlikelySamples = 1e6;
  if (format != DiffFormat::kFolded && later.unit == "samples" && later.total > kUnlikelySamples) {
    warn("the counts are taken for numbers of samples. If they are times or cycles, the noise is greater than shown.");
  }
  return {report::compare_stacks(earlier, later, basis.scale), basis, after.origin};
}

void diff_profiles(const DiffOptions& options, std::ostream& out, const selection::WarningHandler& warn) {
  const DiffFormat format = choose_diff_format(options);
  if (format == DiffFormat::kSvg) formats::check_markup_output(options.output);
  const ProfileDifference compared = compare_profiles(options, warn);
  const report::Difference& difference = compared.difference;
  const report::Basis& basis = compared.basis;
  report::FlameOptions drawing = options.drawing;
  if (drawing.title.empty()) drawing.title = "What changed";
  if (format == DiffFormat::kFolded && basis.scale != 1 && !options.normalize) {
    warn("the earlier weights are multiplied by " + figures::amount(basis.scale) + ", to compare " + basis.description +
         ".");
  }
  write_output(options.output, options.input.sources, out, [&](std::ostream& to) {
    if (format == DiffFormat::kSvg) to << difference_flame_document(difference, basis, drawing);
    if (format == DiffFormat::kTable)
      write_difference_table(to, difference, basis, &to == &out ? options.style : report::TextStyle(), options.all);
    if (format != DiffFormat::kFolded) return;
    for (const auto& [names, change] : difference.stacks) {
      to << formats::folded_stack(difference.names, names) << ' '
         << formats::folded_weight(change.before, compared.origin) << ' '
         << formats::folded_weight(change.after, compared.origin) << '\n';
    }
  });
}

}  // namespace causal::commands
