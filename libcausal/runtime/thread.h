// The runtime's state for one thread, and its life from start to end.
#pragma once

#include <sys/rseq.h>

#include <csignal>
#include <cstdint>

#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/sampling/fine_timer.h"
#include "libcausal/runtime/sampling/stack_capture.h"
#include "libcausal/runtime/stretching/real_host.h"
#include "libcausal/runtime/wakes/thread_wakes.h"

namespace causal::runtime {

/// What the last ticks left behind, to weigh the next ones by.
struct TickState {
  int timer;
  bool has_timer;
  Nanos ticked_total;  ///< The kernel's tick-based CPU time of the thread, and the user part of it.
  Nanos ticked_user;
  Nanos pause_end;  ///< Of the last pause in the handler.
  Nanos unsampled_fine_time;
};

/// A request with no id, which ends on the thread that began it.
struct PlainRequest {
  std::uint32_t point;
  std::uint32_t open;
  Nanos began;  ///< 0 when requests overlapped, so that their ends cannot be matched.
};

struct Thread {
  /// Room for the kernel's signal frame, and for a handler of the program's that asks for an alternate stack.
  static constexpr std::size_t kSignalStackSize = 128 << 10;

  protocol::ThreadSlot* slot;  ///< `idle_slot` while no profiler knows of the thread.
  int tid;
  /// The runtime is at work on this thread, so ticks and wrappers must leave its state alone.
  std::atomic<bool> busy;
  AddressRange stack;
  stack_t program_signal_stack;  ///< What the program believes is installed.
  std::uint64_t random;
  TickState ticks;
  PlainRequest requests[4];
  FineTimer fine_timer;
  Stretching stretching;
  ThreadWakes wakes;
  CapturedStack captured;
  std::uint8_t captured_locks;  ///< How many of its entries are marks of locks.
  protocol::ThreadSlot idle_slot;

  /// The signal stack lies just below this object.
  [[nodiscard]] stack_t signal_stack() {
    return {.ss_sp = reinterpret_cast<std::byte*>(this) - kSignalStackSize, .ss_flags = 0, .ss_size = kSignalStackSize};
  }

  /// A profiler that comes to a running program takes all slots back.
  [[nodiscard]] bool is_enrolled() const { return slot->tid.load(kRelaxed) == tid; }

  std::uint64_t next_random() { return protocol::mix(0, random = protocol::mix(random, 1) + 1); }

  /// False if it was busy already. Only the thread itself and its signal handlers use the flag.
  bool try_occupy() {
    if (busy.load(kRelaxed)) return false;
    busy.store(true, kRelaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return true;
  }

  void vacate() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    busy.store(false, kRelaxed);
  }
};

struct ThreadLocals {
  Thread* thread;  ///< Null when the thread is not profiled.
  /// How many more calls that are cheap and may be very frequent, such as a free mutex's, are timed until the next
  /// tick. The others cost one test of this.
  int cheap_calls_left;
  /// Set while no profiler has the thread: `ExperimentBoard::expiry`. One that shows life after `idle_since` gets it.
  const std::atomic<Nanos>* awaited_expiry;
  Nanos idle_since;
  const volatile void* held_locks[16];
};

extern constinit thread_local ThreadLocals locals;

/// The calling thread, marked busy. Null unless it is under experiment, and was not busy already.
inline Thread* occupy_for_experiment() {
  Thread* const thread = locals.thread;
  return thread != nullptr && is_experimenting() && thread->is_enrolled() && thread->try_occupy() ? thread : nullptr;
}

/// What a new thread needs from its creator.
struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  std::size_t stack_size;
  Birth birth;
  protocol::Stamp creator;
};

/// Memory for a thread that is about to be created, or null. Give it to `run_thread`, or back to `abandon_thread`.
void* prepare_thread(const ThreadStart& start);
/// Call just before the thread is created.
void note_creation(void* prepared);
void* run_thread(void* prepared);
void abandon_thread(void* prepared);

/// For a thread that libc has started, before it runs any of the program's code.
void adopt_thread();
void start_first_thread();
void prepare_for_fork();
void restart_thread_after_fork();
/// Sends the calling thread's totals. It goes on being sampled, since exit handlers may still do work.
void report_process_end();

/// The kernel keeps it up to date in the area that glibc registers for restartable sequences.
inline unsigned current_core() {
  const auto* const area =
      reinterpret_cast<const volatile rseq*>(static_cast<char*>(__builtin_thread_pointer()) + __rseq_offset);
  unsigned core = area->cpu_id;
  if (static_cast<int>(core) < 0) kernel(SYS_getcpu, &core);
  return core;
}

}  // namespace causal::runtime
