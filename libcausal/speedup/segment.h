#pragma once

#include <utility>

#include "libcausal/speedup/host.h"
#include "libcausal/speedup/shares.h"

namespace causal::speedup {

/// CPU time that is to be stretched, and how much of it was in the target.
struct Span {
  Nanos time = 0;
  Nanos in_target = 0;  ///< Outside 0 to `time` where a sample corrects what a share gave before.
};

/// What a thread does between two calls.
///
/// Its head, the first sampling period, is one sample at most, so it goes by the share of its kind once that is known.
/// Its tail goes by a share too, but each sample there corrects the sum.
class Segment {
 public:
  /// With fine ticks there is no `head`.
  void begin(std::uint64_t site, Nanos head) {
    site_ = site;
    head_ = head;
    age_ = booked_ = 0;
    unsorted_ = 0;
    sampled_at_ = kNever;
  }

  void run(Nanos time) { age_ += time; }

  [[nodiscard]] std::uint64_t site() const { return site_; }
  [[nodiscard]] Nanos age() const { return age_; }
  [[nodiscard]] bool is_in_head() const { return age_ < head_; }
  [[nodiscard]] Shares& shares() { return shares_; }

  /// A window has too few samples of its own, so a new target's shares come from those before it.
  void aim(Host auto& host) {
    shares_.aim(host.target(), host.common_shares(), host.in_target({}, WaitKind::kNone));
    recent_.replay(kEverySample, [&](const Note& note, Stack stack) {
      if (note.kind.exact != 0) shares_.learn(note.kind, host.in_target(stack, WaitKind::kNone), note.weight);
    });
  }

  /// What a sample stands for. A pause after the last one has taken some of the `period` between them.
  Nanos weigh_sample(Nanos period) {
    const Nanos last = std::exchange(sampled_at_, age_);
    return last == kNever ? period : std::min(period, age_ - last);
  }

  /// A sample in the head, which waits until the kind of the segment is known.
  void keep_sample(Stack stack, float weight) {
    recent_.add({{}, weight}, stack);
    ++unsorted_;
  }

  /// A sample in the tail, which stands for `time`. Returns all that is not booked yet.
  Span book_sample(Host auto& host, const Tick& tick, Nanos time, float weight) {
    Span span = book(host, Kind::of_head(site_));
    const Kind kind = Kind::of_tail(site_);
    const bool in_target = host.in_target(tick.stack, WaitKind::kNone);
    span.in_target += times(time, (in_target ? 1.0F : 0.0F) - shares_.find(kind).value_or(0));
    shares_.learn(kind, in_target, weight);
    if (!tick.is_fine) recent_.add({kind, weight}, tick.stack);
    return span;
  }

  /// Returns all that is not booked yet.
  Span end(Host auto& host, std::uint64_t site) {
    return book(host, is_in_head() ? Kind::of_segment(site_, site, age_) : Kind::of_head(site_));
  }

  /// The time since the last booking was a wait for a peer.
  void forget_unbooked() { booked_ = age_; }

 private:
  static constexpr std::uint64_t kEverySample = ~0ULL;

  struct Note {
    Kind kind;
    float weight;
  };

  Span book(Host auto& host, Kind head_kind) {
    recent_.replay(std::exchange(unsorted_, 0), [&](Note& note, Stack stack) {
      note.kind = head_kind;
      shares_.learn(note.kind, host.in_target(stack, WaitKind::kNone), note.weight);
    });
    const Nanos head = std::max<Nanos>(0, std::min(age_, head_) - booked_);
    const Nanos tail = age_ - std::exchange(booked_, age_) - head;
    const auto in_target = [&](Nanos time, Kind kind) {
      return time > 0 ? times(time, shares_.find(kind).value_or(0)) : 0;
    };
    return {head + tail, in_target(head, head_kind) + in_target(tail, Kind::of_tail(site_))};
  }

  std::uint64_t site_;
  Nanos head_;
  Nanos age_;
  Nanos booked_;
  Nanos sampled_at_;
  std::uint64_t unsorted_;  ///< How many of the recent samples are in this head.
  Shares shares_;
  RecentSamples<Note> recent_;
};

}  // namespace causal::speedup
