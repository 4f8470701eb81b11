#include "report/findings/advice.h"

#include <algorithm>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "libcausal/profile/class_names.h"
#include "report/findings/places.h"

namespace causal::report {
namespace {

using figures::percent;

double gain_of(const TargetResult& result) { return result.headline.estimate.gain; }

std::string gain_with_throughput(const Estimate& estimate, PointKind kind) {
  if (kind == PointKind::kLatency) return percent(estimate.gain);
  return percent(estimate.gain) + " (throughput " +
         figures::signed_percent(experiments::throughput_change(estimate.gain)) + ")";
}

std::string if_faster(const TargetResult& result) {
  return "making it " + std::to_string(result.headline.speedup) + "% faster";
}

/// Lines, then steps, functions and other classes: the order in which readers can act on them.
std::vector<const TargetResult*> by_usefulness(const PointResult& point) {
  std::vector<const TargetResult*> results = all_results(point);
  // A few whole runs are noisy, and none can gain much from what takes none of its time. An import knows no shares.
  constexpr double kShownAsNone = 0.005;
  if (point.point.name == kWholeRunPoint && point.coverage)
    std::erase_if(results, [](const TargetResult* result) { return result->share < kShownAsNone; });
  std::stable_partition(results.begin(), results.end(), [](const TargetResult* result) {
    return result->target.kind == TargetKind::kLine || is_one_step(result->target);
  });
  return results;
}

void recommend(const TargetResult& best, const PointResult& point, std::vector<std::string>& sentences) {
  const bool names_function = best.target.kind == TargetKind::kLine && !best.target.function.empty();
  const std::string place =
      names_function ? ", in " + short_name({.kind = TargetKind::kFunction, .name = best.target.function}) : "";
  std::string text = "Speed up " + short_name(best.target) + place + ": " + if_faster(best) + " would cut " +
                     cost_name(point.point) + " by " + gain_text(best.headline.estimate);
  if (point.point.kind == PointKind::kThroughput && point.point.name != kWholeRunPoint) {
    text += ", for " + percent(experiments::throughput_change(gain_of(best)), 0) + " more throughput";
  }
  sentences.push_back(text + ".");
  if (best.verdict == Verdict::kSaturates && best.fit && best.fit->knee) {
    sentences.push_back("Stop at about " + std::to_string(best.fit->knee->speedup) +
                        "% faster: beyond that, something else is the bottleneck.");
  }
  for (const TargetResult* part : refinements_of(best, point)) {
    if (!pays(part->verdict)) continue;
    sentences.push_back("Within it, " + short_name(part->target) + " alone would give " +
                        gain_text(part->headline.estimate) + ".");
    break;
  }
}

std::string name_likeliest(const PointResult& point) {
  std::vector<const TargetResult*> open = by_usefulness(point);
  std::erase_if(open, [](const TargetResult* result) { return result->verdict.tone != Tone::kOpen; });
  if (open.empty()) return "";
  // Whole runs go to what lay on the critical path, of whatever kind.
  const bool has_leads = point.point.name == kWholeRunPoint;
  const TargetResult& likeliest =
      has_leads ? **std::ranges::max_element(open, {}, &TargetResult::score) : *open.front();
  const Estimate& estimate = likeliest.headline.estimate;
  const std::string text = " The likeliest is " + short_name(likeliest.target);
  if (estimate.interval)
    return text + ", at " + gain_text(estimate) + " from " + figures::counted(estimate.pairs, "pair") + ".";
  // A pair or two can show any gain at all.
  return has_leads ? text + ", which takes " + percent(100 * likeliest.share, 0) + " of the time." : "";
}

std::string nothing_proven(const PointResult& point) {
  const std::vector<const TargetResult*> results = all_results(point);
  if (point.speedup == 0) return "These experiments sped nothing up, so every gain should be near zero.";
  if (std::ranges::any_of(results, &TargetResult::has_time_to_spare)) {
    return "Faster code would not raise this throughput: a schedule or load from outside sets the rate, and the "
           "program has time to spare. Measure latency, with CAUSAL_BEGIN and CAUSAL_END.";
  }
  const auto tone_of = [](const TargetResult* result) { return result->verdict.tone; };
  if (std::ranges::count(results, Tone::kCaution, tone_of) > 0)
    return "No gain here can be relied on. Check a change with `causal verify`.";
  const auto open = std::ranges::find(results, Tone::kOpen, tone_of);
  if (open == results.end()) {
    if (tone_of(results.front()) == Tone::kBad) return "No target that was tried would pay.";
    return "Speeding up " + (results.size() == 1 ? short_name(results.front()->target) : "any one of these targets") +
           " would not cut " + cost_name(point.point) +
           " by much. Progress may be limited by a timer, by load from outside, or by several paths of equal length.";
  }
  return "No gain is proven yet." + name_likeliest(point) +
         (point.point.name == kWholeRunPoint ? " Raise --repeat" : " Run for longer") +
         ", or merge several runs: causal report FIRST SECOND";
}

void remark_on_surprises(const PointResult& point, std::vector<std::string>& sentences) {
  const auto wasted_share = [](const TargetResult& line) {
    return line.verdict == Verdict::kNoEffect ? line.share : 0;
  };
  if (!point.lines.empty() && pays(point.lines.front().verdict)) {
    const TargetResult& decoy = *std::ranges::max_element(point.lines, {}, wasted_share);
    if (wasted_share(decoy) > 0 && is_hot(decoy, point.lines)) {
      sentences.push_back("Leave " + short_name(decoy.target) + " alone: it takes " + percent(100 * decoy.share, 0) +
                          " of the time, yet " + if_faster(decoy) + " would gain " +
                          gain_text(decoy.headline.estimate) + ".");
    }
  }
  for (const TargetResult* result : by_usefulness(point)) {
    if (result->verdict != Verdict::kContention) continue;
    sentences.push_back("Look for contention at " + short_name(result->target) + ": " + if_faster(*result) +
                        " would raise " + cost_name(point.point) + " by " + percent(-gain_of(*result)) + ".");
    break;
  }
}

std::string describe_checks(const PointResult& point) {
  const TargetResult* first_failed = nullptr;
  std::size_t failures = 0;
  bool is_checked = false;
  for (const TargetResult* const result : all_results(point)) {
    is_checked = is_checked || result->check;
    if (result->verdict == Verdict::kUnreliable && failures++ == 0) first_failed = result;
  }
  if (first_failed == nullptr || !first_failed->check) return is_checked ? "The self-check passed." : "";
  const std::string others = failures > 1 ? " and " + std::to_string(failures - 1) + " more" : "";
  return "The self-check failed for " + short_name(first_failed->target) + others + ": " +
         why_unreliable(*first_failed->check);
}

}  // namespace

/// A line is the more useful answer, unless the cost of a function or a step is spread over lines that pay far less.
const TargetResult* best_target(const PointResult& point) {
  const TargetResult* best = nullptr;
  for (const TargetResult* result : by_usefulness(point)) {
    if (!pays(result->verdict) || !result->target.refines.empty()) continue;
    const bool may_overtake = result->target.kind != TargetKind::kClass || is_process_class(result->target.name);
    if (best == nullptr ||
        (may_overtake && best->target.kind != result->target.kind && gain_of(*result) > 3 * gain_of(*best)))
      best = result;
  }
  return best;
}

std::string range_text(const std::optional<Interval>& interval) {
  return interval ? figures::fixed(interval->low) + " to " + figures::fixed(interval->high) : "";
}

std::string gain_text(const Estimate& estimate) {
  return percent(estimate.gain) + (estimate.interval ? " (" + range_text(estimate.interval) + ")" : "");
}

std::vector<const TargetResult*> all_results(const PointResult& point) {
  std::vector<const TargetResult*> results;
  for (const auto* list : {&point.lines, &point.functions, &point.classes}) {
    for (const TargetResult& result : *list) results.push_back(&result);
  }
  return results;
}

std::string short_name(const Target& target, std::size_t width) {
  std::string name = target.name;
  if (target.kind == TargetKind::kLine) {
    const auto is_long = [&] {
      return text_width(name) > width || (name.starts_with('/') && text_width(name) > width / 2);
    };
    if (!is_long()) return name;
    while (name.find('/') != std::string::npos && (text_width(name) > width || std::ranges::count(name, '/') > 1)) {
      name.erase(0, name.find('/') + 1);
    }
    return name;
  }
  if (is_process_class(name)) return abridged(name, 2 * width);
  // Of a nameless function's description, its caller says most.
  if (const std::size_t calls = name.find("; calls "); calls != std::string::npos && text_width(name) > width)
    return abridged(name.substr(0, calls) + ']', 2 * width);
  // A name such as `f from g` has no parameters at its end, and would lose its second half.
  const bool is_one_name = name.find(" from ") == std::string::npos;
  if (text_width(name) > width && is_one_name) name = brief_name(name);
  return abridged(name, width + width / 2);
}

std::string cost_name(const Point& point) {
  const std::string name = short_name({.name = point.name});
  if (point.kind == PointKind::kLatency) return "the mean latency of " + name;
  return name == kWholeRunPoint ? "the run time" : "the time per visit to " + name;
}

std::string verdict_label(const TargetResult& result) {
  if (!result.confirmed && result.verdict.tone == Tone::kOpen) return "only screened";
  return std::string(result.verdict.name) + (result.confirmed ? "" : " (screened)");
}

std::string profile_title(const Profile& profile) {
  std::string title;
  for (const std::string& word : profile.command) title += (title.empty() ? "" : " ") + word;
  if (title.empty()) return profile.origin == Origin::kImport ? "imported profile" : "profile";
  return abridged(title, 200);
}

std::string describe_profile(const Profile& profile) {
  std::string time = profile.elapsed.count() > 0 ? figures::duration(to_seconds(profile.elapsed)) : "";
  if (profile.pairs.empty()) return time;
  return time + (time.empty() ? "" : " · ") + figures::counted(profile.pairs.size(), "experiment");
}

std::string describe_progress(const PointResult& point) {
  if (point.point.name == kWholeRunPoint && point.rate > 0) {
    return figures::counted(point.visits, "run") + ", " + figures::duration(1 / point.rate) + " each";
  }
  std::string text = figures::counted(point.visits, point.point.kind == PointKind::kLatency ? "request" : "visit");
  if (point.rate > 0) text += ", " + figures::amount(point.rate) + " a second";
  constexpr double kNotablySlower = 0.9;
  if (point.rate_in_run > 0 && point.rate_in_run < kNotablySlower * point.rate)
    text += " at full speed (" + figures::amount(point.rate_in_run) + " under the experiments)";
  if (point.mean_latency) text += ", mean latency " + figures::duration(to_seconds(*point.mean_latency));
  return text;
}

std::string describe_curve(const TargetResult& result, PointKind kind) {
  if (!result.fit) return "";
  const experiments::Fit& fit = *result.fit;
  std::string text = "Each 10% of speedup gains " + percent(10 * fit.slope) + " (" +
                     range_text(Interval{10 * fit.slope_interval.low, 10 * fit.slope_interval.high}) + ")";
  if (fit.knee) {
    text += ", up to a knee at " + std::to_string(fit.knee->speedup) + "%, where the gain is " +
            gain_with_throughput(fit.knee->estimate, kind);
  }
  constexpr double kLastDigit = 0.05;
  if (fit.greatest.speedup == 0 || (fit.knee && fit.greatest.estimate.gain < fit.knee->estimate.gain + kLastDigit))
    return text + ".";
  return text + ". The greatest gain is " + gain_with_throughput(fit.greatest.estimate, kind) + ", at " +
         std::to_string(fit.greatest.speedup) + "%.";
}

std::vector<std::string> advise(const PointResult& point) {
  std::vector<std::string> sentences;
  if (!point.has_targets()) return sentences;
  if (const TargetResult* best = best_target(point)) {
    recommend(*best, point, sentences);
  } else {
    sentences.push_back(nothing_proven(point));
  }
  remark_on_surprises(point, sentences);
  constexpr double kLowCoverage = 0.7;
  if (point.has_chosen_targets && point.coverage && point.coverage->share < kLowCoverage &&
      !point.coverage->left_out.empty()) {
    const experiments::Coverage& coverage = *point.coverage;
    sentences.push_back("The targets that were tried cover only " + percent(100 * coverage.share, 0) +
                        " of the working time. The largest part left out is " +
                        short_name({.kind = TargetKind::kFunction, .name = coverage.left_out}) + ", with " +
                        percent(100 * coverage.left_out_share, 0) +
                        ": name it with --function, widen the scope with --include, or run for longer.");
  }
  if (std::string checks = describe_checks(point); !checks.empty()) sentences.push_back(std::move(checks));
  return sentences;
}

std::string why_no_ranking(const Profile& profile, const Analysis& analysis) {
  if ((analysis.pairs > 0 && !analysis.points.empty()) || profile.narrowing == Narrowing::kSlowRequests) return "";
  if (profile.origin == Origin::kRun && !analysis.warnings.empty()) return "";
  if (profile.origin == Origin::kRun) {
    return profile.points.empty() ? "No experiments ran: the program reached no progress point. Add CAUSAL_PROGRESS "
                                    "where a unit of work ends, name a function with --progress, or use --repeat."
                                  : "No experiment finished. Run the program for longer, or use --repeat.";
  }
  if (profile.samples.empty() && profile.usage.empty()) return "This profile holds no samples and no experiments.";
  return "This profile shows where the time goes. To learn which speedup would matter: causal run -- PROGRAM";
}

std::vector<const TargetResult*> refinements_of(const TargetResult& parent, const PointResult& point) {
  std::vector<const TargetResult*> parts = all_results(point);
  std::erase_if(parts, [&](const TargetResult* part) {
    return part == &parent || part->target.refines.empty() || part->target.refines != parent.target.name;
  });
  std::ranges::stable_sort(parts, std::greater{}, &TargetResult::score);
  return parts;
}

bool is_hot(const TargetResult& result, const std::vector<TargetResult>& results) {
  return result.share > 0 &&
         std::ranges::all_of(results, [&](const TargetResult& other) { return other.share <= 2 * result.share; });
}

std::string with_its_target(const Warning& warning) {
  const bool names_target = warning.message.find(warning.target) != std::string::npos;
  return names_target ? warning.message : warning.target + ": " + warning.message;
}

bool concerns(const Warning& warning, const TargetResult& result, const PointResult& point) {
  return warning.target == result.target.name && (warning.point.empty() || warning.point == point.point.name);
}

}  // namespace causal::report
