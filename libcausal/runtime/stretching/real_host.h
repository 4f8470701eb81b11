// Joins a real thread to the policy in libcausal/speedup. All functions here need the thread to be marked busy.
#pragma once

#include <optional>

#include "libcausal/runtime/stretching/call.h"
#include "libcausal/runtime/stretching/outside_clients.h"
#include "libcausal/runtime/system.h"
#include "libcausal/speedup/cheap_call_budget.h"
#include "libcausal/speedup/thread_clock.h"

namespace causal::runtime {

struct Thread;

/// The `speedup::Host` of a real thread.
struct RealHost {
  Thread* thread;

  static Nanos now();
  static Nanos cpu_time();
  static Nanos time_waited_for_core();
  [[nodiscard]] Nanos sampling_period() const;
  [[nodiscard]] std::uint64_t random() const;
  static Nanos spin(Nanos held, Nanos end);
  static void sleep_for(Nanos time);
  [[nodiscard]] bool ask_for_tick(Nanos time) const;
  void cancel_tick() const;

  [[nodiscard]] protocol::Experiment experiment(Nanos time) const;
  [[nodiscard]] bool is_selected() const;
  [[nodiscard]] std::uint64_t target() const;
  [[nodiscard]] bool in_target(speedup::Stack stack, protocol::WaitKind wait) const;
  static protocol::CommonShares& common_shares();
  [[nodiscard]] protocol::ThreadTotals& totals() const;
  static std::optional<std::int64_t> requests_in_flight();
  static void correct_flight_time(Nanos time);

  [[nodiscard]] speedup::Stack call_stack() const;
  [[nodiscard]] speedup::Wait wait_since(Nanos time) const;
  [[nodiscard]] Nanos woken_at() const;
  void stamp_wake(Nanos time) const;
  bool sample_call(Nanos time, speedup::Wait wait) const;  // NOLINT(modernize-use-nodiscard): it is for its effect.
  static std::atomic<Nanos>& core_left_at();
};

struct Stretching {
  std::uint64_t script_place;
  Nanos timer_sampled_at;
  std::optional<Nanos> paused_at_reading;  ///< The total of pauses when an interpreter last read the clock.
  std::uint32_t unsampled_timers;
  Call call;
  bool has_call_stack;  ///< The thread's captured stack is that of `call`.
  Nanos unsampled_call_time;
  Nanos unsampled_wait_time;
  Nanos unsampled_peer_time;
  long voluntary_switches;
  Nanos edge_watched_at;
  OutsideClients clients;
  speedup::CheapCallBudget cheap_calls;
  speedup::ThreadClock<RealHost> clock;
};

/// How a thread came to be.
struct Birth {
  std::uint64_t site = 0;  ///< Of its first segment.
  Nanos asked_at = 0;      ///< When its creator made the call, or 0.
  Nanos born_at = 0;       ///< When our code first ran in it.
  Nanos worked = 0;        ///< CPU time before that, which nobody has stretched.
};

void start_stretching(Thread& thread, const Birth& birth);

/// Tells apart the kinds of thread or child that the caller starts. Libraries start them all alike, so its stack
/// counts.
std::uint64_t site_of_offspring(Thread& thread);

/// Returns the time that the tick stands for.
Nanos stretch_at_tick(Thread& thread, const speedup::Tick& tick);
/// Ends a segment and begins one at `site`, with no call between them.
void stretch_at_site(Thread& thread, std::uint64_t site, const void* object = nullptr);
/// The same, before a system call that no wrapper sees, or the thread's end.
void stretch_before_unseen_call(Thread& thread, std::uint64_t site);

/// See `ThreadClock::skips_call`.
bool skips_call(Thread& thread, std::uint64_t site);
void begin_call(Thread& thread, const Call& call);
/// See `ThreadClock::before_sleep`.
void stretch_before_sleep(Thread& thread);
/// See `ThreadClock::on_timeout`.
Nanos time_to_stretch(Thread& thread, Nanos timeout);
/// Books the call so far, and returns the pause that `end_call` will take.
Nanos debt_in_call(Thread& thread);
void end_call(Thread& thread);

/// A call that an exception left is over once the stack pointer is above it.
bool is_in_call(Thread& thread, std::uintptr_t sp);

}  // namespace causal::runtime
