#include "libcausal/runtime/settlement.h"

#include <utility>

namespace causal::runtime {
namespace {

using protocol::Ledger;

/// Less than this costs more to pay than it is worth, and stays owed.
constexpr Nanos kSmallestPayment = 400;
/// Paying rereads the core this often, since the thread may have been moved.
constexpr Nanos kPaymentSlice = 20 * kMicrosecond;
/// A sleep overshoots by about this much, so the end of a debt is paid awake.
constexpr Nanos kSleepOvershoot = 100 * kMicrosecond;
/// A sleeper looks up this often, in case the window has ended.
constexpr Nanos kLongestSleep = 5 * kMillisecond;
constexpr unsigned kWaitForecasts = 8;
constexpr unsigned kCoreForecasts = Ledger::kForecasts - kWaitForecasts;

void follow_board(Thread& thread, Nanos time) {
  DelayAccount& account = thread.account;
  const protocol::ExperimentBoard& board = process.shared->board;
  const std::uint32_t epoch = board.epoch.load(std::memory_order_acquire);
  if (epoch != account.epoch) {
    account.epoch = epoch;
    const std::uint32_t last_target = account.experiment.target;
    account.experiment = board.experiments[epoch % 2];
    if (account.experiment.target != last_target) learn_from_recent_samples(thread);
  }
  if (time > board.expiry.load(kRelaxed)) account.experiment.speedup = 0;
}

void forecast(DelayAccount& account, unsigned slot, float share, Nanos until) {
  const float rate = share * account.experiment.speedup;
  if (rate <= 0) return;
  process.shared->ledger.forecast(slot, account.paid, account.settled_at, until, rate);
  account.forecast_slot = static_cast<int>(slot);
}

void end_turn(DelayAccount& account, protocol::Stretch& stretch) {
  protocol::Turn turn = std::exchange(account.turn, {});
  // A thread that was preempted in an earlier window has earned nothing in this one.
  if (account.turn_epoch != account.epoch && stretch.on_cpu > 0)
    turn.rate = static_cast<float>(stretch.credit) / static_cast<float>(stretch.on_cpu);
  process.shared->ledger.end_turn(turn, stretch);
}

}  // namespace

Elapsed measure(Thread& thread, Nanos trusted) {
  DelayAccount& account = thread.account;
  Nanos time = now();
  Nanos wall = std::max<Nanos>(0, time - account.settled_at);
  Nanos on_cpu = wall;
  if (wall < trusted) {
    account.cpu_clock += wall;
  } else {
    // Interrupts take this little, and it is the same as noise in reading two clocks.
    constexpr Nanos kShortestAbsence = 4 * kMicrosecond;
    const Nanos cpu_clock = read_cpu_clock();
    // Reading it makes the scheduler notice that our turn is over, so this is where a thread is most often preempted.
    time = now();
    wall = time - account.settled_at;
    on_cpu = std::clamp<Nanos>(cpu_clock - account.cpu_clock, 0, wall);
    if (wall - on_cpu < kShortestAbsence) on_cpu = wall;
    account.cpu_clock = cpu_clock;
  }
  account.settled_at = time;
  follow_board(thread, time);
  // A busy counter's cache line belongs to another core, so looking at it is not free.
  constexpr Nanos kWatchInterval = 50 * kMicrosecond;
  if (time - account.watched_at >= kWatchInterval) {
    account.watched_at = time;
    process.shared->points.watch_edge(time, process.shared->ledger);
  }
  return {time, on_cpu, wall - on_cpu};
}

Nanos earn(Thread& thread, Nanos time, Nanos now) {
  if (time == 0) return 0;
  const protocol::Experiment& experiment = thread.account.experiment;
  time = std::min(time, std::max(now - experiment.began, process.scheduler_tick));
  protocol::add(thread.slot->in_target, time);
  return static_cast<Nanos>(static_cast<double>(time) * experiment.speedup);
}

protocol::Debt book(Thread& thread, protocol::Stretch stretch) {
  DelayAccount& account = thread.account;
  Ledger& ledger = process.shared->ledger;
  stretch.core = current_core();
  if (account.forecast_slot >= 0) ledger.withdraw(account.forecast_slot);
  account.forecast_slot = -1;
  if (account.turn.runner != 0) end_turn(account, stretch);
  const protocol::Debt debt = ledger.settle(account.paid, stretch);
  return account.experiment.speedup > 0 ? debt : protocol::Debt{};
}

Nanos pay(Thread& thread, protocol::Debt debt) {
  const Nanos began = thread.account.settled_at;
  while (debt.total >= kSmallestPayment) {
    const bool sleeps = debt.total - debt.of_core > 2 * kSleepOvershoot;
    if (sleeps) {
      sleep_for(std::min(debt.total - debt.of_core - kSleepOvershoot, kLongestSleep));
    } else {
      // Whoever ran on this core before has been preempted, and earns nothing now.
      process.shared->ledger.withdraw(current_core() % kCoreForecasts);
      const Nanos until = thread.account.settled_at + std::min(debt.total, kPaymentSlice);
      while (now() < until) {
      }
    }
    const Elapsed elapsed = measure(thread, sleeps ? 0 : 2 * kPaymentSlice);
    protocol::add(thread.slot->paused, elapsed.on_cpu);
    if (sleeps) protocol::add(thread.slot->slept, elapsed.off_cpu);
    debt = book(thread,
                {.now = elapsed.now, .on_cpu = elapsed.on_cpu, .paused = elapsed.on_cpu, .excused = elapsed.off_cpu});
  }
  return thread.account.settled_at - began;
}

void forecast_running(Thread& thread, float share, Nanos longest) {
  DelayAccount& account = thread.account;
  Ledger& ledger = process.shared->ledger;
  account.turn_epoch = account.epoch;
  account.turn = {.runner = 1 + static_cast<unsigned>(thread.slot - process.shared->slots),
                  .core = current_core(),
                  .rate = share * account.experiment.speedup};
  ledger.begin_turn(account.turn, account.settled_at, account.settled_at + longest);
  forecast(account, account.turn.core % kCoreForecasts, share, account.settled_at + longest);
}

void forecast_waiting(Thread& thread, float share) {
  forecast(thread.account, kCoreForecasts + thread.tid % kWaitForecasts, share,
           process.shared->board.expiry.load(kRelaxed));
}

bool is_in_target(const Thread& thread, std::span<const CodeAddress> stack, protocol::WaitKind wait) {
  const protocol::Experiment& experiment = thread.account.experiment;
  const protocol::ExperimentBoard& board = process.shared->board;
  return experiment.target != 0 &&
         in_target({stack, wait, thread.slot->selected.load(kRelaxed)}, board.targets[experiment.ranges % 2],
                   board.scopes[board.scope_version.load(std::memory_order_acquire) % 2]);
}

}  // namespace causal::runtime
