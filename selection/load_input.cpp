#include "selection/load_input.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "libcausal/base/error.h"
#include "libcausal/base/typed_values.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/limits.h"
#include "offcpu/path_samples.h"
#include "selection/date_option.h"

namespace causal::selection {
namespace {

using formats::Outline;

std::optional<Slowness> parse_slowness(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (!text.starts_with('p') && !text.starts_with('P'))
    return Slowness{.latency = parse_duration(text, "--slower-than")};
  const auto percentile = parse_number<double>(std::string_view(text).substr(1));
  if (!percentile || !(*percentile >= 0 && *percentile < 100)) {
    throw Error("--slower-than cannot be " + excerpt(text) +
                ".\n  Give a percentile such as p99 or p99.9, or a time such as 50ms.");
  }
  return Slowness{.percentile = percentile};
}

[[noreturn]] void refuse_label(const std::vector<Outline>& profiles, const std::string& key, const std::string& value) {
  std::set<std::string> labels;
  for (const Outline& profile : profiles) {
    for (const auto& label : profile.labels) labels.insert(label.first + "=" + label.second);
  }
  std::string advice = labels.empty() ? "They have no labels; `causal record --label` adds some." : "There are:";
  for (const std::string& label : labels) advice += " " + label;
  throw Error("no profile has the label " + key + "=" + value + ".\n  " + advice);
}

bool is_dated(const Outline& profile) { return profile.started != Date(); }

Landmarks find_landmarks(const std::vector<Outline>& profiles) {
  Landmarks landmarks{Date::max(), Date(), std::chrono::system_clock::now()};
  const bool any_dated = std::ranges::any_of(profiles, is_dated);
  for (const Outline& profile : profiles) {
    if (any_dated && !is_dated(profile)) continue;
    landmarks.start = std::min(landmarks.start, profile.started);
    landmarks.end = std::max(landmarks.end, profile.started + profile.elapsed);
  }
  return landmarks;
}

struct Period {
  Date since;
  Date until;

  [[nodiscard]] bool overlaps(const Outline& profile) const {
    return profile.started < until && profile.started + std::max(profile.elapsed, Nanoseconds(1)) > since;
  }
};

Period parse_period(const ProfileInput& input, const Landmarks& landmarks) {
  if (landmarks.start == landmarks.end && landmarks.start == Date()) {
    throw Error("--since and --until need times, and this kind of profile has none.");
  }
  const Date since =
      input.since.empty() ? landmarks.start - kMaxDuration : parse_date(input.since, "--since", landmarks);
  const Date until = input.until.empty() ? landmarks.end + kMaxDuration : parse_date(input.until, "--until", landmarks);
  if (since >= until) throw Error("--since must come before --until.");
  return {since, until};
}

void cut_to(const Period& period, Profile& profile) {
  if (has_sample_times(profile) || !profile.pairs.empty()) {
    keep_period(profile, period.since - profile.started, period.until - profile.started);
  } else if (period.since > profile.started || period.until < profile.started + profile.elapsed) {
    profile.warnings.push_back(
        {"a profile that lies partly outside the period is shown whole, since its samples have no times."});
  }
}

/// Says why no file was wanted.
[[noreturn]] void refuse_all(std::vector<Outline> profiles, const std::map<std::string, std::string>& labels) {
  const Landmarks landmarks = find_landmarks(profiles);
  for (const auto& label : labels) {
    const auto lacks_it = [&](const Outline& profile) {
      return std::ranges::find(profile.labels, label) == profile.labels.end();
    };
    if (std::ranges::all_of(profiles, lacks_it)) refuse_label(profiles, label.first, label.second);
    std::erase_if(profiles, lacks_it);
  }
  throw Error("nothing was recorded in that period: the recording lasts " +
              plain_number(std::round(to_seconds(landmarks.end - landmarks.start) * 10) / 10) + " s" +
              (landmarks.start == Date() ? "" : " from " + format_date(landmarks.start)) + ".");
}

/// Merges what has the labels and lies in the period.
Profile merge_wanted(const ProfileInput& input, bool keep_times) {
  const std::map<std::string, std::string> labels = parse_labels(input.labels);
  const bool has_period = !input.since.empty() || !input.until.empty();
  formats::ProfileFiles files(input.sources, {input.event, keep_times || has_period});
  if (keep_times || has_period) files.survey();
  const auto period = has_period ? std::optional(parse_period(input, find_landmarks(files.outlines()))) : std::nullopt;

  formats::Merger merger(keep_times);
  const auto is_wanted = [&](const Outline& profile) {
    return std::ranges::includes(profile.labels, labels) && (!period || period->overlaps(profile));
  };
  files.read_each(is_wanted, [&](Profile profile) {
    if (profile.critical.empty() && input.slower_than.empty())
      profile.critical = offcpu::path_samples(profile, offcpu::critical_path(profile));
    if (period) cut_to(*period, profile);
    merger.add(std::move(profile));
  });
  std::optional<Profile> merged = merger.take();
  if (!merged) refuse_all(files.outlines(), labels);
  merged->warnings.insert(merged->warnings.end(), files.warnings().begin(), files.warnings().end());
  return std::move(*merged);
}

}  // namespace

Profile load_input(const ProfileInput& input) {
  const std::optional<Slowness> slowness = parse_slowness(input.slower_than);
  Profile profile = merge_wanted(input, input.keep_times || slowness);

  const bool had_samples = !profile.samples.empty();
  if (slowness) keep_slow_requests(profile, *slowness);
  if (slowness && profile.requests.empty()) {
    profile.warnings.push_back({"no request was slower than " + input.slower_than + "."});
    return profile;
  }
  filter_stacks(profile, input.stacks);
  if (input.merge_threads) forget_thread_names(profile);
  if (had_samples && profile.samples.empty()) profile.warnings.push_back({"no sample passes the filters."});
  return profile;
}

void warn_about(const Profile& profile, View view, const WarningHandler& warn) {
  for (const Warning& warning : profile.warnings) warn(warning.message);
  if (profile.origin == Origin::kImport && view != View::kCpu) {
    warn("--view has no effect on another tool's profile, whose " + profile.import_unit +
         " are shown; --event chooses among its events.");
  }
  const bool is_empty =
      std::ranges::none_of(profile.samples, [&](const Sample& sample) { return in_view(profile, sample, view); });
  if (is_empty && (!profile.samples.empty() || profile.warnings.empty())) {
    warn("the " + std::string(view_name(view)) + " view has no samples." +
         (view == View::kAlloc ? " Allocations are recorded by `causal record --alloc`." : "") +
         (view == View::kCritical ? " The critical path needs a program that `causal record` starts." : ""));
  }
}

}  // namespace causal::selection
