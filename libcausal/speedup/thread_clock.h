// A virtual speedup is a real one inside a slower program: all but the target is made to last longer.
//
// Each thread stretches its own time, and has done so before it lets another thread go on. Time in which it waits for
// a peer needs nothing, since the peer's is stretched already. What we cost the thread counts as part of its pauses.
#pragma once

#include "libcausal/speedup/call_sampling.h"
#include "libcausal/speedup/core_waits.h"
#include "libcausal/speedup/fine_ticks.h"
#include "libcausal/speedup/flight_skew.h"
#include "libcausal/speedup/segment.h"
#include "libcausal/speedup/segment_lengths.h"
#include "libcausal/speedup/stopwatch.h"

namespace causal::speedup {

/// Makes one thread's time last as long as the pace says. Async-signal-safe, but not reentrant. Its memory starts as
/// zeros, and may serve one thread after another.
template <Host H>
class ThreadClock {
 public:
  /// For a thread that was asked for at `asked_at` and has come to life at `born_at`, with `worked` behind it.
  void start(H host, std::uint64_t site, Nanos asked_at, Nanos born_at, Nanos worked) {
    host_ = host;
    state_ = State::kRunning;
    fine_.take();
    stopwatch_.reset(host_);
    experiment_ = host_.experiment(now());
    target_ = host_.target();
    segment_.aim(host_);
    debt_ = 0;
    has_skipped_ = false;
    book({std::max(worked, wake_latency(asked_at, born_at)), segment_.shares().is_whole() ? worked : 0});
    if (pace().dilates()) debt_ -= now() - born_at;
    resume(site);
  }

  /// Returns the time that the tick stands for.
  Nanos on_tick(const Tick& tick) {
    run_until(tick.is_fine ? std::min(tick.time, fine_.due()) - pace().hidden_tick_cost : tick.time);
    const Nanos interrupted_at = now();
    const Nanos weight = tick.is_fine ? fine_.take() : segment_.weigh_sample(tick.weight);
    const float periods = tick.is_fine ? 1 : static_cast<float>(weight) / static_cast<float>(host_.sampling_period());
    if (pace().is_plain() && host_.in_target(tick.stack, WaitKind::kNone))
      protocol::add(host_.totals().in_target, weight);
    if (segment_.is_in_head()) {
      segment_.keep_sample(tick.stack, periods);
      if (const auto in_flight = host_.requests_in_flight())
        skew_.note_sample(*in_flight, host_.in_target(tick.stack, WaitKind::kNone));
      return weight;
    }
    skew_.forget_sample();
    if (tick.spins) {
      segment_.forget_unbooked();
    } else {
      // A pause comes after the time that it is for, so a peer would see this thread half a period early.
      const Nanos advance = tick.is_fine && has_spun_ ? pace().fine_period / 2 : 0;
      segment_.run(advance);
      book_segment(segment_.book_sample(host_, tick, weight + advance, periods));
    }
    has_spun_ = tick.spins;
    count_own_time();
    const Nanos cost = now() - interrupted_at;
    // However early or late a thread comes to a wait, it leaves when its peer lets it.
    if (tick.spins) debt_ = 0;
    if (can_wait_for_call()) return weight;
    pause_with_tick(true);
    if (!tick.is_fine) return weight;
    protocol::add(host_.totals().fine_ticks, 1);
    protocol::add(host_.totals().fine_tick_cost, std::min(cost, kLongestWake) + fine_.asking_time());
    return weight;
  }

  /// The host has had to cancel the fine tick.
  void lose_tick() { fine_.take(); }

  /// A place at which another thread may see what this one has done, with no call that could block.
  void pass(std::uint64_t site) {
    end_segment(site);
    resume(site);
  }

  /// The same, before a call whose end we will not hear of.
  void before_unseen_call(std::uint64_t site) {
    end_segment(site);
    pause_until(0);
    segment_.begin(site, host_.sampling_period());
  }

  /// Whether a call may pass with no `before_call`. `epoch` is that of the latest experiment.
  bool skips_call(std::uint64_t site, std::uint32_t epoch) {
    const bool skips = epoch == experiment_.epoch && pace().is_plain() && !is_in_call() && sampling_.skips(site);
    has_skipped_ = has_skipped_ || skips;
    return skips;
  }

  void before_call(const Call& call) {
    end_segment(call.site);
    pause_until(0);
    if (core_waits_.before_call(host_, call.site, !pace().is_plain())) count_own_time();
    call_ = call;
    state_ = State::kInCall;
    call_began_ = now();
    call_weight_ = pace().is_plain() && !call.spins ? sampling_.time_call(call.site, now(), host_.sampling_period())
                                                    : CallSampling::Weight{};
    if (!pace().dilates()) return;
    if (call.wakes) host_.stamp_wake(now());
    host_.core_left_at().store(now(), protocol::kRelaxed);
  }

  /// The call is about to put the thread to sleep. A wake that comes before the core has gone idle costs much less, and
  /// with the way there stretched too, as many come in time as would.
  void before_sleep() {
    if (!pace().dilates() || state_ != State::kInCall) return;
    const Nanos debt = debt_;
    spin(pace().pause_for_running(time_to_fall_asleep_, 0));
    debt_ = debt;
    host_.core_left_at().store(now(), protocol::kRelaxed);
  }

  /// The call has waited for `timeout`, and nobody woke it. Returns how much longer it must wait, in a way that a peer
  /// can still end; ask again after that.
  Nanos on_timeout(Nanos timeout) {
    const Lap lap = take_lap();
    if (state_ == State::kInCall) {
      book_running(lap.on_cpu);
      const Wait wait = call_.awaits_turn ? Wait{WaitKind::kInterpreterLock, false} : Wait{WaitKind::kSleep, true};
      book_outside_wait(wait, std::min(lap.off_cpu, timeout + kLongestWake));
    } else {
      protocol::add(host_.totals().slept, lap.off_cpu);
    }
    const Nanos more = next_sleep();
    // A holder that lets go within the stretched timeout was not forced to.
    if (more == 0 && call_.awaits_turn) protocol::add(host_.totals().forced_turns, timeout * call_weight_.calls);
    return more;
  }

  /// Books the call, and returns the pause that `after_call` will take.
  Nanos book_call() {
    if (state_ == State::kBooked) return debt_;
    const Lap lap = take_lap();
    const bool was_overdue = std::exchange(state_, State::kBooked) == State::kOverdue;
    const Wait wait = lap.off_cpu > 0 && !was_overdue ? host_.wait_since(call_began_) : Wait{};
    if (was_overdue) protocol::add(host_.totals().slept, lap.off_cpu);
    if (call_.spins) {
      host_.sample_call(times(lap.on_cpu + lap.off_cpu, 1 / pace().dilation()), {WaitKind::kCondition, false});
      has_spun_ = true;
      return debt_ = 0;
    }
    // Asking a disk and taking its answer is work that goes with the wait.
    book_running(lap.on_cpu, wait.kind == WaitKind::kDisk ? wait.kind : WaitKind::kNone);
    if (!wait.is_outside) core_waits_.after_other_call(call_.site);
    if (wait.is_outside) {
      book_outside_wait(wait, core_waits_.after_outside_wait(host_, call_.site, lap.off_cpu));
    } else if (wait.kind != WaitKind::kNone || was_overdue) {
      if (!was_overdue) host_.sample_call(times(call_weight_.of_wait(lap.off_cpu), 1 / pace().dilation()), wait);
      if (!call_.is_work || !call_.wakes)
        time_to_fall_asleep_ += (std::min(lap.on_cpu, kLongestWake) / 2 - time_to_fall_asleep_) / 8;
      // Waking takes time as well. The thread's own part of that is booked already.
      if (pace().dilates()) book({std::max<Nanos>(0, wake_latency_of_call() - lap.on_cpu), 0});
    }
    return debt_;
  }

  /// After `book_call`, for a call that must not return before `time`. Returns how long to sleep before asking again.
  Nanos hold_until(Nanos time) {
    const Lap lap = take_lap();
    protocol::add(host_.totals().slept, lap.off_cpu);
    protocol::add(host_.totals().paused, lap.on_cpu);
    if (!pace().dilates()) return 0;
    const Nanos left = time - now();
    if (left > 2 * kSleepOvershoot) return std::min(left - kSleepOvershoot, kLongestPause);
    debt_ += std::max<Nanos>(0, left) - (lap.off_cpu == 0 ? lap.on_cpu : 0);
    return 0;
  }

  void after_call() {
    book_call();
    for (Nanos time = 0; state_ == State::kOverdue && (time = next_sleep()) > 0;) {
      host_.sleep_for(time);
      protocol::add(host_.totals().slept, take_lap().off_cpu);
    }
    state_ = State::kRunning;
    resume(call_.site);
  }

  /// Within a call that sets an event loop's timer: how much later it is to fire. The loop keeps the deadline itself,
  /// so that is settled now, and not when the window ends. Only a task's sleep can be in the target.
  Nanos stretch_timer(Nanos delay, bool is_sleep) {
    if (pace().is_plain()) return 0;
    const Nanos in_target = is_sleep && host_.in_target(host_.call_stack(), WaitKind::kSleep) ? delay : 0;
    protocol::add(host_.totals().in_target, in_target);
    count_own_time();
    return std::min(pace().pause_for(delay, in_target), kLatestTimer);
  }

  /// The thread has jumped out of its call.
  void abandon_call() {
    state_ = State::kRunning;
    segment_.begin(0, host_.sampling_period());
  }

  [[nodiscard]] bool is_in_call() const { return state_ != State::kRunning; }
  [[nodiscard]] const protocol::Experiment& experiment() const { return experiment_; }
  [[nodiscard]] Nanos call_began() const { return call_began_; }
  /// How many calls the one in progress stands for.
  [[nodiscard]] std::uint32_t call_weight() const { return call_weight_.calls; }
  /// When the clock last looked.
  [[nodiscard]] Nanos now() const { return stopwatch_.mark(); }

 private:
  enum class State : std::uint8_t {
    kRunning,
    kInCall,
    kOverdue,  ///< An outside wait is over, and is being stretched until `wait_until_`.
    kBooked,   ///< All that is left of the call is its pause.
  };

  [[nodiscard]] const protocol::Pace& pace() const { return experiment_.pace; }

  /// Also takes up the current experiment. No pause outlives its window.
  Lap lap_until(Nanos time) {
    const Lap lap = stopwatch_.lap_until(host_, time, pace().dilates() ? kShortestAbsence : kShortestPlainAbsence);
    const protocol::Experiment current = host_.experiment(now());
    if (current.epoch != experiment_.epoch || current.pace != experiment_.pace) debt_ = 0, wait_until_ = now();
    experiment_ = current;
    if (const std::uint64_t target = host_.target(); std::exchange(target_, target) != target) segment_.aim(host_);
    return lap;
  }

  Lap take_lap() { return lap_until(host_.now()); }

  void run_until(Nanos time) {
    const Lap lap = lap_until(time);
    protocol::add(host_.totals().work, lap.on_cpu);
    protocol::add(host_.totals().between_calls, lap.on_cpu);
    if (std::exchange(has_skipped_, false)) return segment_.begin(0, host_.sampling_period());
    segment_.run(lap.on_cpu);
    if (fine_.is_pending()) fine_.run(lap.on_cpu);
    protocol::add(host_.totals().unseen, lap.off_cpu);
  }

  void end_segment(std::uint64_t site) {
    run_until(host_.now());
    fine_.cancel(host_);
    lengths_.note(segment_.site(), segment_.age(), pace().fine_period);
    const Span span = segment_.end(host_, site);
    book_segment(span);
    const std::optional<std::int64_t> in_flight = segment_.is_in_head() ? host_.requests_in_flight() : std::nullopt;
    if (!in_flight) return skew_.forget_sample();
    const Nanos missed = skew_.end_segment(protocol::mix(protocol::mix(target_, segment_.site()), site), *in_flight,
                                           pace().pause_for(span.time - span.in_target, 0),
                                           pace().pause_for(span.in_target, span.in_target));
    if (missed != 0) host_.correct_flight_time(times(missed, 1 / pace().dilation()));
  }

  /// A segment that ends within a unit of progress takes one pause, at its end. Code that works until the clock shows
  /// some time would take an earlier one for work done.
  [[nodiscard]] bool can_wait_for_call() const {
    const Nanos longest = lengths_.longest_from(segment_.site());
    return pace().fine_period == 0 && segment_.age() < 2 * longest && longest < 2 * experiment_.unit;
  }

  /// Counts the part that lies within the window, and returns it.
  Span within_window(Span span) {
    const Nanos window = std::max<Nanos>(0, now() - experiment_.began);
    if (span.time > window) span = {window, times(span.in_target, static_cast<double>(window) / span.time)};
    protocol::add(host_.totals().in_target, span.in_target);
    return span;
  }

  void book(Span span) {
    span = within_window(span);
    debt_ += pace().pause_for_running(span.time, span.in_target);
  }

  /// With no pace, ticks count the time in the target: skipped calls leave gaps among the segments.
  void book_segment(Span span) {
    if (!pace().is_plain()) book(span);
  }

  void book_running(Nanos time, WaitKind wait = WaitKind::kNone) {
    if (call_.is_work) protocol::add(host_.totals().work, time);
    protocol::add(host_.totals().in_calls, time);
    const Kind kind = Kind::of_call(call_.site + static_cast<int>(wait));
    std::optional<float> share = segment_.shares().find_exact(kind);
    const bool is_exact = time >= kCallWorthUnwinding || !share;
    if (host_.sample_call(time, {}) || is_exact) {
      const bool in_target = host_.in_target(host_.call_stack(), wait);
      segment_.shares().learn(kind, in_target, 1);
      if (is_exact) share = in_target ? 1 : 0;
    }
    book({time, times(time, share.value_or(0))});
  }

  void book_outside_wait(Wait wait, Nanos time) {
    state_ = State::kOverdue;
    wait_until_ = now();
    if (time == 0) return;
    if (wait.is_outside) protocol::add(host_.totals().outside_waits, call_weight_.calls);
    host_.sample_call(call_weight_.of_wait(time), wait);
    if (call_.keeps_deadline || pace().is_plain()) return;
    const bool in_target = wait.is_outside && host_.in_target(host_.call_stack(), wait.kind);
    const Span span = within_window({time, in_target ? time : 0});
    wait_until_ += pace().pause_for(span.time, span.in_target);
  }

  /// What is left of an outside wait is slept, and its end spent awake. Zero once it has come to that.
  Nanos next_sleep() {
    if (state_ != State::kOverdue) return 0;
    const Nanos left = wait_until_ - now();
    if (left > 2 * kSleepOvershoot) return std::min(left - kSleepOvershoot, kLongestPause);
    debt_ += std::max(left, -kLongestWake);
    state_ = State::kBooked;
    return 0;
  }

  /// From the wake, or from when the core fell free: a wait for the core is a wait for a peer too.
  Nanos wake_latency(Nanos woken_at, Nanos time) {
    const Nanos core_left_at = host_.core_left_at().load(protocol::kRelaxed);
    return woken_at == 0 ? 0 : std::clamp<Nanos>(time - std::max(woken_at, core_left_at), 0, kLongestWake);
  }

  Nanos wake_latency_of_call() {
    const Nanos woken_at = host_.woken_at();
    return woken_at < call_began_ ? 0 : wake_latency(woken_at, now());
  }

  /// Our own time since the last lap is a pause like any other.
  void count_own_time() {
    if (!pace().dilates()) return;
    Nanos time = take_lap().on_cpu;
    if (time >= kShortestAbsence) time += take_lap().on_cpu;  // That lap has read the CPU clock.
    debt_ -= time;
    protocol::add(host_.totals().paused, time);
  }

  /// Holds the core, since a thread that slept would leave it to others, who would then seem faster.
  void spin(Nanos time) {
    const Nanos end = now() + time;
    Nanos spun = stopwatch_.run_until(host_.spin(now(), end));
    if (now() < end || time >= kLongestPause) spun += take_lap().on_cpu;
    debt_ -= spun;
    protocol::add(host_.totals().paused, spun);
  }

  void pause_until(Nanos left) {
    if (pace().is_plain()) return;
    count_own_time();
    while (debt_ > left && !pace().is_plain()) spin(std::min(debt_ - left, kLongestPause));
  }

  void pause_with_tick(bool wants_tick) {
    if (pace().dilates()) host_.core_left_at().store(kNever, protocol::kRelaxed);
    if (!wants_tick || pace().fine_period == 0) return pause_until(0);
    pause_until(fine_.asking_time());
    if (pace().fine_period > 0)
      fine_.ask(host_, now() + fine_.asking_time() + pace().hidden_tick_cost, pace().fine_period);
    count_own_time();
  }

  void resume(std::uint64_t site) {
    // Asking for a tick costs more than a short segment lasts.
    pause_with_tick(lengths_.need_ticks_from(site));
    segment_.begin(site, fine_.is_pending() ? 0 : host_.sampling_period());
  }

  H host_;
  State state_;
  bool has_spun_;     ///< Since the last sample that found it working.
  bool has_skipped_;  ///< A call, since the last lap.
  protocol::Experiment experiment_;
  std::uint64_t target_;
  Stopwatch stopwatch_;
  Nanos debt_;  ///< The pause that is still to be taken; negative after too long a one.
  Call call_;
  Nanos call_began_;
  CallSampling::Weight call_weight_;
  Nanos wait_until_;
  Nanos time_to_fall_asleep_;  ///< Half of the CPU time that a call which sleeps has lately taken.
  FineTicks fine_;
  CallSampling sampling_;
  CoreWaits core_waits_;
  SegmentLengths lengths_;
  FlightSkew skew_;
  Segment segment_;
};

}  // namespace causal::speedup
