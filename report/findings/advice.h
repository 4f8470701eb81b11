// The findings in plain words, for the terminal, the page and JSON alike. The text is not yet escaped.
#pragma once

#include <string>
#include <vector>

#include "report/findings/gains.h"

namespace causal::report {

/// `10.1 to 13.0`, or nothing.
std::string range_text(const std::optional<Interval>& interval);
/// `11.6% (10.1 to 13.0)`.
std::string gain_text(const Estimate& estimate);

/// Lines, then functions, then classes.
std::vector<const TargetResult*> all_results(const PointResult& point);

/// The name within `width` characters where it can be: a path loses leading folders, a function its parameters.
std::string short_name(const Target& target, std::size_t width = 48);

/// What a gain at this point is a fall of, such as `the run time`.
std::string cost_name(const Point& point);

/// The verdict, and whether the target was only screened.
std::string verdict_label(const TargetResult& result);

/// The program's command line, or what else the profile is of.
std::string profile_title(const Profile& profile);

/// Such as `6.01 s · 110 experiments`.
std::string describe_profile(const Profile& profile);

/// Such as `1,550 visits, 258 a second`.
std::string describe_progress(const PointResult& point);

/// The fitted curve's slope, knee and greatest gain. Empty without a fit.
std::string describe_curve(const TargetResult& result, PointKind kind);

/// What the advice is about; null if nothing is proven to pay.
const TargetResult* best_target(const PointResult& point);

/// What to do, in a sentence, then whatever else stands out. Empty for a point with no targets.
std::vector<std::string> advise(const PointResult& point);

/// Why there is no ranking, and how to get one. Empty if there is one, or a warning already says why not.
std::string why_no_ranking(const Profile& profile, const Analysis& analysis);

/// The targets that are parts of `parent`, of every kind, best first.
std::vector<const TargetResult*> refinements_of(const TargetResult& parent, const PointResult& point);

/// Whether it takes at least half as much time as any of the others.
bool is_hot(const TargetResult& result, const std::vector<TargetResult>& results);

/// The message, led by its target's name unless it holds that already.
std::string with_its_target(const Warning& warning);

/// Whether the warning belongs beside this target's figures.
bool concerns(const Warning& warning, const TargetResult& result, const PointResult& point);

}  // namespace causal::report
