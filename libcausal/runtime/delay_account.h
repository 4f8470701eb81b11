// A thread's side of an experiment: it times what it does, earns credit in the target, and pays what it owes.
//
// Its life is cut into segments at each wrapped call. Ticks sample the segments between calls, and the wrappers
// sample the calls. All functions here need the thread to be marked busy.
#pragma once

#include <cstdint>

#include "libcausal/protocol/experiment.h"
#include "libcausal/protocol/share_table.h"
#include "libcausal/runtime/fine_call_budget.h"
#include "libcausal/runtime/first_period.h"
#include "libcausal/runtime/recent_samples.h"
#include "libcausal/runtime/system.h"

namespace causal::runtime {

struct Thread;

/// A wrapped call that may wake another thread, or block.
struct Call {
  protocol::WaitKind kind = protocol::WaitKind::kNone;  ///< `kOther` for a descriptor, whose kind is found later.
  const void* object = nullptr;
  bool wakes = false;
  int descriptor = -1;
  bool spins = false;           ///< CPU time in it is a wait for a peer.
  bool is_contention = false;   ///< It is a call only because another thread wants the lock too.
  bool keeps_deadline = false;  ///< It ends at a fixed virtual time, which no speedup brings nearer.
  const void* callee = nullptr;
  std::uint64_t site = 0;  ///< The return address and the stack pointer, mixed.
  std::uintptr_t sp = 0;
};

/// The parts of a thread's time that get shares of their own. A segment's first period is sampled once at most, while
/// the rest is sampled as it goes. One that goes on and on may hide synchronisations that only spin.
enum class Part : std::uint8_t { kFirstPeriod, kRest, kEndless, kInCall, kWait, kSpin };

/// Where in the thread's life a tick fell.
struct TickNote {
  std::uint64_t site;
  float periods;  ///< Its weight.
  Part part;
  bool spins;
  bool hit = false;               ///< It is in the present target.
  std::uint8_t length_class = 0;  ///< Of its segment, for one in the first period; 0 until that is known.
};

struct DelayAccount {
  Nanos paid;
  Nanos settled_at;
  Nanos watched_at;
  Nanos cpu_clock;  ///< What the thread's CPU clock is taken to have read at `settled_at`.
  std::uint32_t epoch;
  protocol::Experiment experiment;
  int forecast_slot;  ///< -1 for none.
  protocol::Turn turn;
  std::uint32_t turn_epoch;

  std::uint64_t site;  ///< Where the segment began.
  Nanos age;           ///< CPU time in the segment.
  FirstPeriod first_period;
  bool is_new_child;  ///< In its first segment since `fork`.
  bool sample_awaits_length;
  bool has_spun;  ///< Some sample was in a spin loop.

  bool in_call;
  bool wait_is_booked;  ///< The call's own wait is over, and what follows only stretches it.
  Call call;
  Nanos call_began;
  Nanos delay_at_call;
  Nanos call_credit;
  Nanos unsampled_call_time;
  Nanos unsampled_wait_time;
  long voluntary_switches;

  FineCallBudget fine_calls;
  Nanos last_deadline;
  Nanos last_step;
  Nanos last_timeout;

  ShareTable shares;
  RecentSamples<TickNote> recent;
};

void open_account(Thread& thread);
/// Pays what is owed before the thread's end wakes anybody.
void close_account(Thread& thread);

/// The thread's captured stack is the sample. Returns the time that it paused.
Nanos settle_at_tick(Thread& thread, Nanos weight);

/// Ends a segment and begins one at `site`, with no call between them.
void settle_at_site(Thread& thread, std::uint64_t site);

/// Tells apart the kinds of thread or child that the caller starts. Libraries start them all alike, so its stack
/// counts.
std::uint64_t site_of_offspring(Thread& thread);
/// A child may live for less than a sampling period, so it goes by what earlier children of its `site` have learnt.
void begin_as_child(Thread& thread, std::uint64_t site);

void begin_call(Thread& thread, const Call& call);

/// The call has waited for `timeout` and nobody woke it. Returns how much longer it must wait, so that the timeout
/// lasts as long in virtual time; ask again after that.
Nanos time_to_stretch(Thread& thread, Nanos timeout);

/// Books the call so far, and returns what `end_call` will have to pay.
Nanos debt_in_call(Thread& thread);

void end_call(Thread& thread);

/// A call that an exception left is over once the stack pointer is above it.
bool is_in_call(Thread& thread, std::uintptr_t sp);

}  // namespace causal::runtime
