// What the policy needs from the world. The runtime is one host, and the tests' simulated machine is another.
#pragma once

#include <concepts>
#include <optional>

#include "libcausal/protocol/pace.h"
#include "libcausal/protocol/records.h"
#include "libcausal/protocol/share_table.h"
#include "libcausal/protocol/thread_totals.h"
#include "libcausal/speedup/recent_samples.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

using protocol::WaitKind;

/// A call that may let another thread go on, or block.
struct Call {
  std::uint64_t site = 0;  ///< Tells the place in the program apart.
  bool wakes = false;
  bool spins = false;           ///< CPU time in it is a wait for a peer.
  bool is_work = false;         ///< CPU time in it follows the work done, and not how often threads sleep.
  bool keeps_deadline = false;  ///< It ends at a fixed virtual time, which no speedup brings nearer.
  bool awaits_turn = false;     ///< Its timeout only ends another thread's turn, so it is a wait for that peer.
};

struct Wait {
  WaitKind kind = WaitKind::kNone;  ///< None if the thread was only preempted.
  bool is_outside = false;          ///< No profiled thread ends it.
};

struct Tick {
  Nanos time = 0;    ///< When the thread was interrupted.
  Nanos weight = 0;  ///< The CPU time since the last one. A fine tick leaves that to the clock.
  Stack stack;
  bool is_fine = false;
  bool spins = false;  ///< It is in a loop that only waits for a peer.
};

/// Each is for one thread, and all of it must be safe in a signal handler.
template <class T>
concept Host = requires(T host, Nanos time, Stack stack, Wait wait) {
  { host.now() } -> std::same_as<Nanos>;
  { host.cpu_time() } -> std::same_as<Nanos>;
  // In all of the thread's life; 0 if the kernel does not say.
  { host.time_waited_for_core() } -> std::same_as<Nanos>;
  { host.sampling_period() } -> std::same_as<Nanos>;
  { host.random() } -> std::same_as<std::uint64_t>;
  // Holds the core from the first time until the second, or until it is lost. Returns the last time at which it was
  // surely held.
  { host.spin(time, time) } -> std::same_as<Nanos>;
  host.sleep_for(time);
  // False where fine ticks are not to be had. One comes for each call, unless it is cancelled.
  { host.ask_for_tick(time) } -> std::same_as<bool>;
  host.cancel_tick();

  // The experiment at `time`, and which of its targets the thread has: they differ when the target is a thread.
  { host.experiment(time) } -> std::same_as<protocol::Experiment>;
  { host.target() } -> std::same_as<std::uint64_t>;
  { host.in_target(stack, wait.kind) } -> std::same_as<bool>;
  { host.common_shares() } -> std::same_as<protocol::CommonShares&>;
  { host.totals() } -> std::same_as<protocol::ThreadTotals&>;
  // At a latency point that is counted with no call, if there is one. The correction is in virtual time.
  { host.requests_in_flight() } -> std::same_as<std::optional<std::int64_t>>;
  host.correct_flight_time(time);

  // About the call in progress. `woken_at` is when the last call began that may have woken it, or 0.
  { host.call_stack() } -> std::same_as<Stack>;
  { host.wait_since(time) } -> std::same_as<Wait>;
  { host.woken_at() } -> std::same_as<Nanos>;
  host.stamp_wake(time);
  // Takes the time of the call, running if there is no `wait`. True if that made a sample.
  { host.sample_call(time, wait) } -> std::same_as<bool>;
  // When a thread last began a call on this core; `kNever` while one runs there.
  { host.core_left_at() } -> std::same_as<std::atomic<Nanos>&>;
};

}  // namespace causal::speedup
