#include "offcpu/usage_ledger.h"

#include <algorithm>

namespace causal::offcpu {
namespace {

Nanoseconds withdraw(Nanoseconds& balance, Nanoseconds at_most = Nanoseconds::max()) {
  const Nanoseconds amount = std::clamp(balance, Nanoseconds{}, at_most);
  balance -= amount;
  return amount;
}

/// Totals start again when `exec` gives a thread's id to another.
std::uint64_t growth(std::uint64_t before, std::uint64_t after) { return after > before ? after - before : 0; }

}  // namespace

Usage UsageLedger::advance(Nanoseconds time, const ThreadCounters& now) {
  Usage usage{.time = time,
              .minor_faults = growth(last_.minor_faults, now.minor_faults),
              .major_faults = growth(last_.major_faults, now.major_faults),
              .voluntary_switches = growth(last_.voluntary_switches, now.voluntary_switches),
              .involuntary_switches = growth(last_.involuntary_switches, now.involuntary_switches),
              .cycles = growth(last_.cycles, now.cycles),
              .instructions = growth(last_.instructions, now.instructions)};

  const Nanoseconds on_cpu = std::max(now.cpu - last_.cpu, Nanoseconds{});
  cpu_ += on_cpu - (now.delay.paused - last_.delay.paused);
  kernel_ += now.kernel - last_.kernel;
  off_cpu_ += time - time_ - on_cpu - (now.delay.slept - last_.delay.slept);
  runqueue_ += std::max(now.runqueue - last_.runqueue, Nanoseconds{});

  const Nanoseconds cpu = withdraw(cpu_);
  usage.kernel = withdraw(kernel_, cpu);
  usage.user = cpu - usage.kernel;

  const Nanoseconds off_cpu = withdraw(off_cpu_);
  usage.runqueue = withdraw(runqueue_, off_cpu);
  // A thread that never blocked lost the rest to the hypervisor, or is still in the queue.
  const bool did_block = last_.blocked || now.blocked || usage.voluntary_switches > 0;
  (did_block ? usage.blocked : usage.runqueue) += off_cpu - usage.runqueue;
  if (!did_block) runqueue_ = {};

  time_ = time;
  last_ = now;
  return usage;
}

double throttled_share(const Usage& all_threads, Nanoseconds throttled, Nanoseconds interval, int cores) {
  if (all_threads.runqueue <= Nanoseconds{} || interval <= Nanoseconds{}) return 0;
  const double runnable = to_seconds(cpu_time(all_threads) + all_threads.runqueue) / to_seconds(interval);
  const double threads_per_core = std::max(1.0, runnable / std::max(cores, 1));
  return std::clamp(to_seconds(throttled) * threads_per_core / to_seconds(all_threads.runqueue), 0.0, 1.0);
}

}  // namespace causal::offcpu
