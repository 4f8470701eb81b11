#pragma once

#include <cstdint>

#include "libcausal/base/clock.h"
#include "libcausal/profile/samples.h"
#include "libcausal/protocol/thread_slot.h"

namespace causal::program {

struct LiveThread {
  int pid = 0;
  int tid = 0;
  ThreadId id = 0;                       ///< Threads too brief to be sampled share one entry for each process and name.
  Nanoseconds started{};                 ///< Since the run began.
  protocol::ThreadSlot* slot = nullptr;  ///< The program can write here. Valid while the thread is listed.
  bool is_older = false;                 ///< It ran before `started`, when we first heard of it.
};

/// One of a slot's totals. What no thread could have reached since the machine started counts as nothing.
inline Nanoseconds read_total(const std::atomic<protocol::Nanos>& total) {
  const Nanoseconds value(total.load());
  return value > Nanoseconds{} && value < monotonic_now() ? value : Nanoseconds{};
}

}  // namespace causal::program
