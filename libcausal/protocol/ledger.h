// Who has paid how much of an experiment's delay. It reads no clock: times come in as arguments.
//
// A thread's virtual time is real time less the delay that it has paid. Time in the target counts as paid, and so does
// a pause. The global delay is the most that anyone has paid, and everyone else must catch up with it. Raising it
// therefore never changes a result: it only slows the run.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

namespace causal::protocol {

using Nanos = std::int64_t;
constexpr Nanos kMicrosecond = 1'000;
constexpr Nanos kMillisecond = 1'000'000;
constexpr Nanos kSecond = 1'000'000'000;
constexpr Nanos kNever = std::numeric_limits<Nanos>::max();
constexpr auto kRelaxed = std::memory_order_relaxed;

/// Raises `value` to at least `floor`, and returns what it then is.
inline Nanos raise_to(std::atomic<Nanos>& value, Nanos floor) {
  Nanos seen = value.load(kRelaxed);
  while (seen < floor && !value.compare_exchange_weak(seen, floor, kRelaxed)) {
  }
  return std::max(seen, floor);
}

/// What a thread did since it last settled.
struct Stretch {
  Nanos now = 0;
  unsigned core = 0;
  Nanos on_cpu = 0;
  Nanos paused = 0;       ///< The part of `on_cpu` that it spent paying, or spinning for a peer.
  Nanos excused = 0;      ///< Time off the CPU that would shrink with the target: waiting for a peer or for a core.
  Nanos credit = 0;       ///< Time in the target, times the speedup. Negative when an estimate is corrected.
  Nanos wait_credit = 0;  ///< The same for a wait, which did not hold the core.
  /// The global delay when a peer woke the thread. Waking takes time that no speedup shortens, so what accrued after
  /// that is owed.
  Nanos woken_at_delay = kNever;
};

/// A thread's hold on a core, from one settlement to the next.
struct Turn {
  unsigned runner = 0;  ///< The thread's number, from 1.
  unsigned core = 0;
  float rate = 0;  ///< The credit that it expects for its time.
};

struct Debt {
  Nanos total = 0;
  Nanos of_core = 0;  ///< The part that must be paid by holding the core. The rest may be slept.
};

/// Lives in shared memory; all zeros is its first state. Async-signal-safe.
class Ledger {
 public:
  static constexpr unsigned kCores = 1024;
  static constexpr unsigned kForecasts = 32;
  static constexpr unsigned kRunners = 16384;

  /// The global delay, with what threads that are in the target have earned since they last settled.
  [[nodiscard]] Nanos delay_at(Nanos now) const {
    Nanos delay = delay_.load(kRelaxed);
    for (std::uint32_t left = forecasting_.load(kRelaxed); left != 0; left &= left - 1) {
      delay = std::max(delay, forecasts_[__builtin_ctz(left)].at(now));
    }
    return delay;
  }

  /// Begins a window: every debt is forgiven. Returns the global delay.
  Nanos restart(Nanos now) {
    const Nanos delay = raise_to(delay_, delay_at(now));
    forecasting_.store(0, kRelaxed);
    forgiven_.store(delay, kRelaxed);
    return delay;
  }

  /// Books a stretch to its core and to `paid`, the thread's own account.
  Debt settle(Nanos& paid, const Stretch& stretch) {
    Core& core = cores_[stretch.core % kCores];
    const Nanos forgiven = forgiven_.load(kRelaxed);
    const Nanos delay = delay_at(stretch.now);
    const auto excuse = [](Nanos level, Nanos time, Nanos limit) {
      return std::max(level, std::min(level + time, limit));
    };

    const Nanos waited = std::max(paid, forgiven) + stretch.wait_credit;
    const Nanos owed_to = std::max(delay, waited);
    Nanos thread_paid = excuse(waited, stretch.excused + stretch.paused, owed_to);
    Nanos core_paid = std::max(core.paid.load(kRelaxed), forgiven);
    core_paid = excuse(core_paid, end_preempted_turn(core, stretch), owed_to);
    core_paid = excuse(core_paid, core.idle_until(stretch), std::min(owed_to, stretch.woken_at_delay));
    core_paid = excuse(core_paid, stretch.paused, owed_to);

    thread_paid = std::min(thread_paid + stretch.credit, std::max(core_paid + stretch.credit, owed_to));
    core_paid = std::min(core_paid + stretch.credit, std::max(thread_paid, owed_to));
    paid = thread_paid;
    core.paid.store(core_paid, kRelaxed);

    const Nanos level = std::min(thread_paid, core_paid);
    const Nanos global = raise_to(delay_, std::max(owed_to, level));
    return {.total = global - level, .of_core = global - core_paid};
  }

  /// Says that a thread runs on from `now`, and settles again by `until`. If it is preempted, whoever takes the core
  /// books the turn for it. Booked late, that would look like idle time first and upset the order of events then.
  void begin_turn(const Turn& turn, Nanos now, Nanos until) {
    Core& core = cores_[turn.core % kCores];
    core.turn_began.store(now, kRelaxed);
    core.turn_ends.store(until, kRelaxed);
    core.turn_rate.store(turn.rate, kRelaxed);
    core.runner.store(turn.runner, kRelaxed);
  }

  /// Takes out of the thread's `stretch` what another has booked for it.
  void end_turn(const Turn& turn, Stretch& stretch) {
    std::atomic<unsigned>& runner = cores_[turn.core % kCores].runner;
    if (runner.load(kRelaxed) == turn.runner) return runner.store(0, kRelaxed);
    const Nanos booked = booked_for_[turn.runner % kRunners].exchange(0, kRelaxed);
    const auto credit = static_cast<Nanos>(turn.rate * static_cast<float>(std::min(booked, stretch.on_cpu)));
    stretch.on_cpu -= booked;
    stretch.credit -= credit;
    stretch.excused += credit;
  }

  /// Says that a thread which has paid `paid` earns at `rate` from `now` to `until`. Others then pay as it earns,
  /// and events keep their virtual order. Threads may share a `slot`: a lost forecast only makes credit come late.
  void forecast(unsigned slot, Nanos paid, Nanos now, Nanos until, float rate) {
    if (forecasts_[slot].set(paid, now, until, rate) && !is_forecasting(slot))
      forecasting_.fetch_or(1U << slot, kRelaxed);
  }

  void withdraw(unsigned slot) {
    if (is_forecasting(slot)) forecasting_.fetch_and(~(1U << slot), kRelaxed);
  }

  /// The share of real time that is delay at this moment.
  [[nodiscard]] float rate_at(Nanos now) const {
    float rate = 0;
    for (std::uint32_t left = forecasting_.load(kRelaxed); left != 0; left &= left - 1) {
      rate = std::max(rate, forecasts_[__builtin_ctz(left)].rate_at(now));
    }
    return rate;
  }

  /// Virtual time for a clock: it never goes back, on any thread.
  Nanos virtual_clock(Nanos now) { return raise_to(clock_, now - delay_at(now)); }

 private:
  struct alignas(64) Core {
    std::atomic<Nanos> paid;
    std::atomic<Nanos> accounted;
    std::atomic<unsigned> runner;  ///< Whose turn it is, or 0.
    std::atomic<float> turn_rate;
    std::atomic<Nanos> turn_began;
    std::atomic<Nanos> turn_ends;

    /// Idle time is what no profiled thread claims. A preempted thread claims late, which offsets later idle time.
    Nanos idle_until(const Stretch& stretch) {
      constexpr Nanos kLongestLateClaim = 2 * kMillisecond;
      const Nanos before = accounted.load(kRelaxed);
      const Nanos claimed = before + stretch.on_cpu;
      accounted.store(std::max(before, std::clamp(claimed, stretch.now, stretch.now + kLongestLateClaim)), kRelaxed);
      return std::max<Nanos>(0, stretch.now - claimed);
    }
  };

  class alignas(64) Forecast {
   public:
    bool set(Nanos paid, Nanos since, Nanos until, float rate) {
      std::uint32_t version = version_.load(kRelaxed);
      if (version % 2 != 0 || !version_.compare_exchange_strong(version, version + 1)) return false;
      paid_.store(paid, kRelaxed);
      since_.store(since, kRelaxed);
      until_.store(until, kRelaxed);
      rate_.store(rate, kRelaxed);
      version_.store(version + 2, std::memory_order_release);
      return true;
    }

    [[nodiscard]] Nanos at(Nanos now) const {
      const std::uint32_t version = version_.load(std::memory_order_acquire);
      const Nanos span = std::min(now, until_.load(kRelaxed)) - since_.load(kRelaxed);
      const Nanos value = paid_.load(kRelaxed) + static_cast<Nanos>(rate_.load(kRelaxed) * static_cast<float>(span));
      std::atomic_thread_fence(std::memory_order_acquire);
      return version % 2 == 0 && version == version_.load(kRelaxed) ? value : 0;
    }

    [[nodiscard]] float rate_at(Nanos now) const { return now < until_.load(kRelaxed) ? rate_.load(kRelaxed) : 0; }

   private:
    std::atomic<std::uint32_t> version_;
    std::atomic<float> rate_;
    std::atomic<Nanos> paid_;
    std::atomic<Nanos> since_;
    std::atomic<Nanos> until_;
  };

  /// Claims the time of a turn that `stretch` has cut short, and returns its credit.
  Nanos end_preempted_turn(Core& core, const Stretch& stretch) {
    const unsigned runner = core.runner.load(kRelaxed);
    if (runner == 0) return 0;
    core.runner.store(0, kRelaxed);
    const Nanos ended = std::min(stretch.now - std::max<Nanos>(0, stretch.on_cpu), core.turn_ends.load(kRelaxed));
    const Nanos length = std::max<Nanos>(0, ended - core.turn_began.load(kRelaxed));
    booked_for_[runner % kRunners].store(length, kRelaxed);
    core.accounted.fetch_add(length, kRelaxed);
    return static_cast<Nanos>(core.turn_rate.load(kRelaxed) * static_cast<float>(length));
  }

  [[nodiscard]] bool is_forecasting(unsigned slot) const { return ((forecasting_.load(kRelaxed) >> slot) & 1) != 0; }

  alignas(64) std::atomic<Nanos> delay_;
  std::atomic<Nanos> forgiven_;
  std::atomic<std::uint32_t> forecasting_;
  alignas(64) std::atomic<Nanos> clock_;
  Forecast forecasts_[kForecasts];
  Core cores_[kCores];
  std::atomic<Nanos> booked_for_[kRunners];
};

}  // namespace causal::protocol
