// The steps that ticks and calls both take with the ledger.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// The time since the thread last settled.
struct Elapsed {
  Nanos now;
  Nanos on_cpu;
  Nanos off_cpu;
};

/// Also takes up the current experiment. Reading the CPU clock is a system call, so a time shorter than `trusted` is
/// taken to be all on the CPU.
Elapsed measure(Thread& thread, Nanos trusted);

/// The credit for `time` in the target, of which only what lies within the experiment counts.
Nanos earn(Thread& thread, Nanos time, Nanos now);

protocol::Debt book(Thread& thread, protocol::Stretch stretch);

/// Returns the time that it took.
Nanos pay(Thread& thread, protocol::Debt debt);

/// Tells the other threads that this one keeps its core for `longest` at most, with `share` of that time in the target.
void forecast_running(Thread& thread, float share, Nanos longest);
void forecast_waiting(Thread& thread, float share);

bool is_in_target(const Thread& thread, std::span<const CodeAddress> stack, protocol::WaitKind wait);

/// The time between the thread's samples.
inline Nanos sampling_period(const Thread& thread) {
  return thread.slot->has_perf_ticks.load(kRelaxed) ? process.settings.period
                                                    : std::max(process.settings.period, process.scheduler_tick);
}

inline std::uint64_t share_key(const DelayAccount& account, std::uint64_t site, Part part) {
  // How much of an endless segment is spinning depends on the speedup.
  if (part == Part::kEndless && account.has_spun && account.experiment.speedup > 0) ++site;
  return protocol::mix(protocol::mix(0, site), account.experiment.target * 8ULL + static_cast<std::uint64_t>(part));
}

/// Learns a new target's shares from the samples before it. A window has too few of its own.
void learn_from_recent_samples(Thread& thread);

/// Books the segment so far, and pays.
void settle_segment(Thread& thread);
void begin_segment(Thread& thread, std::uint64_t site);

}  // namespace causal::runtime
