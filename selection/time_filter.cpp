#include <algorithm>
#include <cmath>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/profile/transfer.h"
#include "offcpu/path_samples.h"
#include "selection/filter.h"

namespace causal::selection {
namespace {

struct Span {
  Nanoseconds begin{};
  Nanoseconds end{};
};

Span span_of(const Sample& wait) {
  constexpr double kLongestWait = 1e18;
  return {wait.time - Nanoseconds(std::llround(std::min(wait.weight, kLongestWait))), wait.time};
}

/// The part of a sample that lies in `span`. One that has no length is in or out.
std::optional<Sample> clip(Sample sample, Span span, bool has_length) {
  if (!has_length || sample.weight < 1) {
    return sample.time >= span.begin && sample.time < span.end ? std::optional(sample) : std::nullopt;
  }
  const Span wait = span_of(sample);
  sample.time = std::min(wait.end, span.end);
  const auto overlap = static_cast<double>((sample.time - std::max(wait.begin, span.begin)).count());
  if (overlap <= 0) return std::nullopt;
  sample.count = static_cast<std::uint32_t>(std::ceil(sample.count * std::min(1.0, overlap / sample.weight)));
  sample.weight = overlap;
  return sample;
}

/// Each entry covers the interval since the one before it with the same key, and keeps the share that lies in `span`.
template <class Entry, class Key>
void clip_intervals(std::vector<Entry>& entries, Key Entry::*key, Span span, auto scale) {
  std::ranges::stable_sort(entries, {}, &Entry::time);
  std::map<Key, Nanoseconds> stretch_begin;
  std::vector<Entry> kept;
  for (Entry entry : entries) {
    const Nanoseconds begin = std::exchange(stretch_begin[entry.*key], entry.time);
    const Nanoseconds overlap = std::min(entry.time, span.end) - std::max(begin, span.begin);
    if (entry.time > begin ? overlap.count() <= 0 : entry.time < span.begin || entry.time >= span.end) continue;
    if (overlap < entry.time - begin) scale(entry, to_seconds(overlap) / to_seconds(entry.time - begin));
    entry.time = std::min(entry.time, span.end);
    kept.push_back(entry);
  }
  entries = std::move(kept);
}

void scale_by(double share, Nanoseconds& time) { time = from_seconds(to_seconds(time) * share); }
void scale_by(double share, std::uint64_t& count) { count = std::llround(static_cast<double>(count) * share); }
void scale_all(double share, auto&... amounts) { (scale_by(share, amounts), ...); }

std::vector<Request> slow_requests(const Profile& profile, const Slowness& slowness) {
  const auto latency = [](const Request& request) { return request.end - request.begin; };
  std::vector<std::vector<Request>> by_point(profile.points.size());
  for (const Request& request : profile.requests) by_point[request.point].push_back(request);
  std::vector<Request> slow;
  for (std::vector<Request>& requests : by_point) {
    std::ranges::sort(requests, {}, latency);
    auto first = std::ranges::upper_bound(requests, slowness.latency.value_or(Nanoseconds()), {}, latency);
    if (slowness.percentile && !requests.empty()) {
      const auto rank = static_cast<std::size_t>(*slowness.percentile * static_cast<double>(requests.size()) / 100);
      first = requests.begin() + static_cast<std::ptrdiff_t>(std::min(rank, requests.size() - 1));
    }
    slow.insert(slow.end(), first, requests.end());
  }
  std::ranges::sort(slow, {}, &Request::begin);
  return slow;
}

/// Spans are added in the order of their beginnings.
void add_span(std::vector<Span>& disjoint, Span span) {
  if (disjoint.empty() || disjoint.back().end < span.begin) {
    disjoint.push_back(span);
  } else {
    disjoint.back().end = std::max(disjoint.back().end, span.end);
  }
}

/// The kernel's totals cannot be split by request, so the samples stand in for them.
std::vector<Usage> usage_of_samples(const Profile& profile) {
  std::map<ThreadId, Usage> by_thread;
  for (const Sample& sample : profile.samples) {
    if (sample.activity == Activity::kAllocation) continue;
    Usage& usage = by_thread.try_emplace(sample.thread, Usage{sample.thread, profile.elapsed}).first->second;
    Nanoseconds& kind = sample.activity == Activity::kUser       ? usage.user
                        : sample.activity == Activity::kKernel   ? usage.kernel
                        : sample.activity == Activity::kRunQueue ? usage.runqueue
                                                                 : usage.blocked;
    kind += sample.time - span_of(sample).begin;
  }
  std::vector<Usage> result;
  result.reserve(by_thread.size());
  for (const auto& [thread, usage] : by_thread) result.push_back(usage);
  return result;
}

}  // namespace

void keep_period(Profile& profile, Nanoseconds since, Nanoseconds until) {
  const Span span{since, until};
  for (std::vector<Sample>* const samples : {&profile.samples, &profile.critical}) {
    for (const Sample& sample : std::exchange(*samples, {})) {
      const bool has_length = is_off_cpu(sample.activity) || samples == &profile.critical;
      if (const auto part = clip(sample, span, has_length)) samples->push_back(*part);
    }
  }
  std::erase_if(profile.wakes, [&](const Wake& wake) { return wake.ended < since || wake.began >= until; });
  clip_intervals(profile.usage, &Usage::thread, span, [](Usage& usage, double share) {
    scale_all(share, usage.user, usage.kernel, usage.blocked, usage.runqueue, usage.throttled, usage.minor_faults,
              usage.major_faults, usage.voluntary_switches, usage.involuntary_switches, usage.cycles,
              usage.instructions);
  });
  clip_intervals(profile.progress, &Progress::point, span,
                 [](Progress& progress, double share) { scale_all(share, progress.visits, progress.in_flight); });
  const auto outside = [&](Nanoseconds time) { return time < since || time >= until; };
  std::erase_if(profile.requests, [&](const Request& request) { return outside(request.end); });
  for (std::vector<Pair>* const pairs : {&profile.pairs, &profile.checks})
    std::erase_if(*pairs, [&](const Pair& pair) { return outside(pair.experiment.start); });

  const Nanoseconds begin = std::clamp(since, Nanoseconds(), profile.elapsed);
  shift_events(profile, -begin);
  profile.started += begin;
  profile.elapsed = std::clamp(until, begin, profile.elapsed) - begin;
}

void keep_slow_requests(Profile& profile, const Slowness& slowness) {
  if (profile.requests.empty()) {
    throw Error(
        "--slower-than needs requests, and this profile has none.\n"
        "  Put CAUSAL_BEGIN and CAUSAL_END around a request, and record again.");
  }
  profile.requests = slow_requests(profile, slowness);
  profile.critical = offcpu::path_samples(profile, offcpu::critical_paths(profile, profile.requests));
  std::vector<std::vector<Span>> spans(profile.threads.size());
  profile.progress.clear();
  for (const Request& request : profile.requests) {
    add_span(spans[request.begin_thread], {request.begin, request.end});
    add_span(spans[request.end_thread], {request.begin, request.end});
    profile.progress.push_back({request.point, request.end, 1, request.end - request.begin});
  }
  std::vector<Sample> samples;
  for (const Sample& sample : profile.samples) {
    const std::vector<Span>& own = spans[sample.thread];
    auto span = std::ranges::upper_bound(own, is_off_cpu(sample.activity) ? span_of(sample).begin : sample.time, {},
                                         &Span::end);
    for (; span != own.end() && span->begin <= sample.time; ++span) {
      if (const auto part = clip(sample, *span, is_off_cpu(sample.activity))) samples.push_back(*part);
    }
  }
  for (Sample& sample : samples) sample.idle = false;  // Whatever a request waits for holds it up.
  profile.samples = std::move(samples);
  profile.usage = usage_of_samples(profile);
  profile.narrowing = Narrowing::kSlowRequests;
  // Experiments measured all requests, so only where the time went is left.
  profile.pairs.clear();
  profile.checks.clear();
  profile.phases.clear();
}

}  // namespace causal::selection
