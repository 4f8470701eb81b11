#include "report/html/track_events.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

namespace causal::report {
namespace {

/// The sum of all waits of a thread that was never seen to wait.
bool is_unseen_wait(const TrackEvent& event) { return event.activity == Activity::kOtherWait && event.count == 0; }

/// The times at which one thread was neither running nor blocked. A *position* counts only those.
class FreeTime {
 public:
  explicit FreeTime(std::span<const TrackEvent> track) {
    Nanoseconds reached = track.front().begin;
    Nanoseconds last = reached;
    for (const TrackEvent& event : track) {
      last = std::max(last, event.end);
      if (event.activity == Activity::kRunQueue || is_unseen_wait(event) || event.end == event.begin) continue;
      add_gap(reached, event.begin);
      reached = std::max(reached, event.end);
    }
    add_gap(reached, last);
  }

  [[nodiscard]] double total() const { return total_; }

  [[nodiscard]] double position_of(Nanoseconds time) const {
    const auto gap = std::ranges::lower_bound(gaps_, time, {}, &Gap::end);
    return gap == gaps_.end() ? total_
                              : gap->position + std::max(0.0, static_cast<double>((time - gap->begin).count()));
  }

  /// Adds the event between two positions. It is cut in two only by something that lasts longer than itself.
  void place(const TrackEvent& event, double from, double to, std::vector<TrackEvent>& placed) const {
    const std::size_t first = placed.size();
    auto gap = std::ranges::upper_bound(gaps_, from, {}, &Gap::position);
    for (gap -= gap == gaps_.begin() ? 0 : 1; gap != gaps_.end() && gap->position < to; ++gap) {
      const double begin = std::max(from - gap->position, 0.0);
      const double end = std::min(to - gap->position, static_cast<double>((gap->end - gap->begin).count()));
      if (end <= begin) continue;
      if (placed.size() == first || static_cast<double>((gap->begin - placed.back().end).count()) > event.weight) {
        TrackEvent& piece = placed.emplace_back(event);
        piece.begin = gap->begin + Nanoseconds(std::llround(begin));
        piece.weight = 0;
      }
      placed.back().end = gap->begin + Nanoseconds(std::llround(end));
      placed.back().weight += event.weight * (end - begin) / (to - from);
    }
    if (placed.size() == first) placed.push_back(event);
  }

 private:
  struct Gap {
    Nanoseconds begin;
    Nanoseconds end;
    double position;
  };

  void add_gap(Nanoseconds begin, Nanoseconds end) {
    if (end <= begin) return;
    gaps_.push_back({begin, end, total_});
    total_ += static_cast<double>((end - begin).count());
  }

  std::vector<Gap> gaps_;
  double total_ = 0;
};

/// Events that lie end to end, as near as they can together be to where each belongs.
struct Queue {
  std::size_t events = 0;
  double length = 0;
  double wanted_starts = 0;  ///< The sum, over its events, of where the queue would start if that one had its way.

  [[nodiscard]] double start(double room) const {
    return std::max(0.0, std::min(wanted_starts / static_cast<double>(events), room - length));
  }
};

void fit_track(std::span<const TrackEvent> track, std::vector<TrackEvent>& placed) {
  std::vector<TrackEvent> queued;
  double weight = 0;
  for (const TrackEvent& event : track) {
    const bool is_queued = event.activity == Activity::kRunQueue && event.weight >= 1;
    (is_queued ? queued : placed).push_back(event);
    weight += is_queued ? event.weight : 0;
    if (is_unseen_wait(event)) placed.back().begin = track.front().begin;
  }
  if (queued.empty()) return;
  std::ranges::stable_sort(queued, {}, &TrackEvent::end);
  const FreeTime free(track);
  const double squeeze = std::min(1.0, free.total() / weight);
  std::vector<Queue> queues;
  for (const TrackEvent& event : queued) {
    const double length = squeeze * event.weight;
    Queue queue{1, length, free.position_of(event.end) - length / 2};
    for (; !queues.empty() && queues.back().start(free.total()) + queues.back().length > queue.start(free.total());
         queues.pop_back()) {
      const Queue& before = queues.back();
      queue = {before.events + queue.events, before.length + queue.length,
               before.wanted_starts + queue.wanted_starts - before.length * static_cast<double>(queue.events)};
    }
    queues.push_back(queue);
  }
  auto event = queued.begin();
  for (const Queue& queue : queues) {
    double from = queue.start(free.total());
    for (std::size_t index = 0; index < queue.events; ++index, ++event) {
      free.place(*event, from, from + squeeze * event->weight, placed);
      from += squeeze * event->weight;
    }
  }
}

/// Calls `take` with each run of neighbours that have the same key.
void for_each_run(std::vector<TrackEvent>& events, const auto& key_of, const auto& take) {
  for (auto first = events.begin(); first != events.end();) {
    const auto last =
        std::find_if(first, events.end(), [&](const TrackEvent& event) { return key_of(event) != key_of(*first); });
    take(std::span(first, last));
    first = last;
  }
}

void add_up_within(Nanoseconds period, std::vector<TrackEvent>& events) {
  const auto kind = [&](const TrackEvent& event) {
    return std::tuple(event.end - event.begin > period, event.doing, event.cause, event.cause_thread);
  };
  std::vector<TrackEvent> sums;
  const auto add_up = [&](std::span<TrackEvent> run) {
    const auto first = std::ssize(sums);
    std::ranges::sort(run, {}, kind);
    for (std::size_t index = 0; index < run.size(); ++index) {
      const TrackEvent& event = run[index];
      if (index == 0 || std::get<0>(kind(event)) || kind(event) != kind(run[index - 1])) {
        sums.push_back(event);
        continue;
      }
      TrackEvent& sum = sums.back();
      sum.begin = std::min(sum.begin, event.begin);
      sum.end = std::max(sum.end, event.end);
      sum.weight += event.weight;
      sum.count += event.count;
    }
    std::ranges::sort(sums.begin() + first, sums.end(), {}, &TrackEvent::begin);
  };
  for_each_run(
      events, [&](const TrackEvent& event) { return std::pair(event.thread, event.begin / period); }, add_up);
  events = std::move(sums);
}

}  // namespace

void sort_by_track(std::vector<TrackEvent>& events) {
  std::ranges::stable_sort(events, {}, [](const TrackEvent& event) { return std::pair(event.thread, event.begin); });
}

void place_untimed(std::vector<TrackEvent>& events) {
  std::vector<TrackEvent> placed;
  placed.reserve(events.size());
  for_each_run(
      events, [](const TrackEvent& event) { return event.thread; },
      [&](std::span<TrackEvent> track) { fit_track(track, placed); });
  events = std::move(placed);
  sort_by_track(events);
}

Nanoseconds coarsen(std::vector<TrackEvent>& events, std::size_t most) {
  Nanoseconds last{};
  for (const TrackEvent& event : events) last = std::max(last, event.end);
  Nanoseconds period{};
  while (events.size() > most && period <= last) {
    period = std::max<Nanoseconds>(2 * period, std::chrono::milliseconds(2));
    add_up_within(period, events);
  }
  return period;
}

}  // namespace causal::report
